package journalconnector

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pipeline"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/commitgroup"
	"github.com/otelcolmcp/otelcol-mcp/internal/diskspace"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal/journaltest"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

var errUnauthorized = consumererror.NewPermanent(errors.New("status 401"))

// useTemporaryStateDirectory keeps the generated tests, which use the default directory, out of the user's state.
func useTemporaryStateDirectory() (remove func()) {
	directory, err := os.MkdirTemp("", "journalconnector")
	if err == nil {
		err = os.Setenv(statedir.Variable, directory)
	}
	if err != nil {
		panic(err)
	}
	return func() { _ = os.RemoveAll(directory) }
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 2*time.Millisecond, description)
}

// formatIDs returns the IDs of the events [start, end).
func formatIDs(start, end int) (ids []string) {
	for index := start; index < end; index++ {
		ids = append(ids, fmt.Sprintf("evt_%027d", index))
	}
	return ids
}

// sinkFault decides the result of a request with the items ids.
type sinkFault func(ctx context.Context, ids []string) error

func failAlways(context.Context, []string) error { return errUnauthorized }

func rejectIDs(invalidIDs ...string) sinkFault {
	return func(_ context.Context, ids []string) error {
		if slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(invalidIDs, id) }) {
			return consumererror.NewPermanent(errors.New("status 400"))
		}
		return nil
	}
}

// sink is a downstream pipeline that records the event IDs of the items that it accepts.
type sink struct {
	mu            sync.Mutex
	injectedFault sinkFault
	ids           []string
	requestCount  int
	// mutatesLogs makes the sink remove the log records that it receives.
	mutatesLogs bool
}

func (s *sink) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: s.mutatesLogs}
}

func getEventID(attributes pcommon.Map) string {
	id, _ := attributes.Get(event.AttrEventID)
	return id.Str()
}

func (s *sink) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	var ids []string
	for _, resource := range logs.ResourceLogs().All() {
		for _, record := range resource.ScopeLogs().At(0).LogRecords().All() {
			ids = append(ids, getEventID(record.Attributes()))
		}
	}
	if s.mutatesLogs {
		logs.ResourceLogs().RemoveIf(func(plog.ResourceLogs) bool { return true })
	}
	return s.consumeIDs(ctx, ids)
}

func (s *sink) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	var ids []string
	for _, resource := range traces.ResourceSpans().All() {
		for _, span := range resource.ScopeSpans().At(0).Spans().All() {
			ids = append(ids, getEventID(span.Attributes()))
		}
	}
	return s.consumeIDs(ctx, ids)
}

func (s *sink) consumeIDs(ctx context.Context, ids []string) error {
	s.mu.Lock()
	s.requestCount++
	injected := s.injectedFault
	s.mu.Unlock()
	if injected != nil {
		if err := injected(ctx, ids); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ids = append(s.ids, ids...)
	return nil
}

func (s *sink) setFault(injected sinkFault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.injectedFault = injected
}

func (s *sink) getSortedIDs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(slices.Values(s.ids))
}

func (s *sink) countRequests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requestCount
}

// statusHost records the last component status.
type statusHost struct {
	component.Host
	mu        sync.Mutex
	lastEvent *componentstatus.Event
}

func (h *statusHost) Report(statusEvent *componentstatus.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastEvent = statusEvent
}

func (h *statusHost) hasStatus(expected componentstatus.Status) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lastEvent != nil && h.lastEvent.Status() == expected
}

// fixture is a connector for both signals that can be restarted with other pipelines.
type fixture struct {
	t      *testing.T
	config *Config
	// paddingBytes is the size of each log record's body.
	paddingBytes int
	// diskBytes is the capacity of a disk that holds only the journal.
	diskBytes int64
	sinks     map[string]*sink
	logOutput *observer.ObservedLogs
	logsHost  *statusHost
	disk      *journaltest.Disk
	logs      connector.Logs
	traces    connector.Traces
}

func newFixture(t *testing.T) *fixture {
	config := createDefaultConfig().(*Config)
	config.Directory = t.TempDir()
	config.FlushInterval = time.Millisecond
	config.MaxRetryInterval = 5 * time.Millisecond
	f := &fixture{t: t, config: config, diskBytes: 1 << 40, sinks: map[string]*sink{}}
	t.Cleanup(func() { _ = f.shutDown() })
	return f
}

func (f *fixture) getSink(pipelineName string) *sink {
	if f.sinks[pipelineName] == nil {
		f.sinks[pipelineName] = &sink{}
	}
	return f.sinks[pipelineName]
}

func (f *fixture) start(pipelineNames ...string) {
	f.t.Helper()
	require.NoError(f.t, f.tryStart(pipelineNames...))
}

func (f *fixture) tryStart(pipelineNames ...string) (err error) {
	logsSinks := map[pipeline.ID]consumer.Logs{}
	tracesSinks := map[pipeline.ID]consumer.Traces{}
	for _, name := range pipelineNames {
		id := parsePipelineID(f.t, name)
		if id.Signal() == pipeline.SignalLogs {
			logsSinks[id] = f.getSink(name)
		} else {
			tracesSinks[id] = f.getSink(name)
		}
	}
	settings := connectortest.NewNopSettings(metadata.Type)
	core, logOutput := observer.New(zap.InfoLevel)
	settings.Logger = zap.New(core)
	f.logOutput = logOutput
	f.logsHost = &statusHost{}
	f.disk = &journaltest.Disk{}
	f.logs, err = NewFactory().CreateLogsToLogs(f.t.Context(), settings, f.config, connector.NewLogsRouter(logsSinks))
	require.NoError(f.t, err)
	f.traces, err = NewFactory().CreateTracesToTraces(f.t.Context(), settings, f.config, connector.NewTracesRouter(tracesSinks))
	require.NoError(f.t, err)
	shared := f.getShared()
	shared.openFile = f.disk.OpenFile
	shared.getDiskUsage = func(string) diskspace.Usage {
		return diskspace.Usage{TotalBytes: f.diskBytes, FreeBytes: f.diskBytes - shared.dispatcher.GetBytes()}
	}
	return errors.Join(f.logs.Start(f.t.Context(), f.logsHost), f.traces.Start(f.t.Context(), &statusHost{}))
}

func parsePipelineID(t *testing.T, name string) (id pipeline.ID) {
	require.NoError(t, id.UnmarshalText([]byte(name)))
	return id
}

func (f *fixture) getShared() *sharedJournal { return f.logs.(*signalConnector).handle.Unwrap() }

func (f *fixture) shutDown() error {
	return errors.Join(f.logs.Shutdown(context.Background()), f.traces.Shutdown(context.Background()))
}

func (f *fixture) restart(pipelineNames ...string) {
	f.t.Helper()
	require.NoError(f.t, f.shutDown())
	f.start(pipelineNames...)
}

// trySend passes a log record and a span for each of ids in one commit group, as the mcp receiver does.
func (f *fixture) trySend(ctx context.Context, ids ...string) error {
	logs := plog.NewLogs()
	traces := ptrace.NewTraces()
	records := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	spans := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans()
	for _, id := range ids {
		record := records.AppendEmpty()
		record.Attributes().PutStr(event.AttrEventID, id)
		record.Body().SetStr(strings.Repeat("x", f.paddingBytes))
		spans.AppendEmpty().Attributes().PutStr(event.AttrEventID, id)
	}
	ctx, group := commitgroup.NewContext(ctx)
	if err := errors.Join(f.logs.ConsumeLogs(ctx, logs), f.traces.ConsumeTraces(ctx, traces), group.Append()); err != nil {
		return err
	}
	return group.Sync()
}

// send makes one request for each of ids.
func (f *fixture) send(ids ...string) {
	f.t.Helper()
	for _, id := range ids {
		require.NoError(f.t, f.trySend(f.t.Context(), id))
	}
}

func (f *fixture) getStatus(pipelineName string) delivery.Status {
	statuses := f.getShared().dispatcher.ListStatuses()
	return statuses[slices.IndexFunc(statuses, func(status delivery.Status) bool { return status.Name == pipelineName })]
}

func (f *fixture) waitUntilDrained(pipelineName string) {
	f.t.Helper()
	waitUntil(f.t, pipelineName+" has no backlog", func() bool { return f.getStatus(pipelineName).BacklogItems == 0 })
}

// assertDelivered waits until the pipeline has no backlog, and expects it to have received each of expectedIDs once.
func (f *fixture) assertDelivered(pipelineName string, expectedIDs []string) {
	f.t.Helper()
	sink := f.getSink(pipelineName)
	waitUntil(f.t, pipelineName+" has all items", func() bool { return len(sink.getSortedIDs()) >= len(expectedIDs) })
	f.waitUntilDrained(pipelineName)
	assert.Equal(f.t, expectedIDs, sink.getSortedIDs(), pipelineName)
}

func (f *fixture) waitForLog(snippet string) {
	f.t.Helper()
	waitUntil(f.t, "a log message with "+snippet, func() bool { return f.logOutput.FilterMessageSnippet(snippet).Len() > 0 })
}

func (f *fixture) listSegments() []string {
	paths, err := filepath.Glob(filepath.Join(f.config.Directory, "*.queue"))
	require.NoError(f.t, err)
	return paths
}

func (f *fixture) getPipelinePath(elements ...string) string {
	return filepath.Join(f.config.Directory, "pipelines", filepath.Join(elements...))
}
