package agentcatexporter

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exportertest"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// exporterFixture is a started logs exporter, its host, and an API that rejects each ID that starts with "poison".
type exporterFixture struct {
	component.Host
	exporter exporter.Logs
	apiURL   string
	// isOutage makes the API respond 400 to every request.
	isOutage atomic.Bool

	mu       sync.Mutex
	statuses []componentstatus.Status
}

func startExporter(t *testing.T, yaml string) *exporterFixture {
	t.Setenv(statedir.Variable, t.TempDir())
	f := &exporterFixture{Host: componenttest.NewNopHost()}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if f.isOutage.Load() || strings.Contains(string(body), `"poison`) {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(api.Close)
	f.apiURL = api.URL
	cfg := loadConfig(t, yaml)
	cfg.ClientConfig.Endpoint = strings.Replace(api.URL, "://", "://user@", 1)
	cfg.ProjectID = "proj_000000000000000000000000001"
	cfg.Retry.InitialInterval = 10 * time.Millisecond
	cfg.Retry.MaxInterval = 10 * time.Millisecond
	var err error
	f.exporter, err = NewFactory().CreateLogs(t.Context(), exportertest.NewNopSettings(metadata.Type), cfg)
	require.NoError(t, err)
	require.NoError(t, f.exporter.Start(t.Context(), f))
	t.Cleanup(func() { assert.NoError(t, f.exporter.Shutdown(t.Context())) })
	return f
}

// Report implements componentstatus.Reporter.
func (f *exporterFixture) Report(statusEvent *componentstatus.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.statuses = append(f.statuses, statusEvent.Status())
}

func (f *exporterFixture) getStatuses() []componentstatus.Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.statuses)
}

func (f *exporterFixture) consumeEvents(t *testing.T, ids ...string) error {
	logs := plog.NewLogs()
	records := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	for _, id := range ids {
		records.AppendEmpty().Attributes().PutStr(event.AttrEventID, id)
	}
	return f.exporter.ConsumeLogs(t.Context(), logs)
}

func waitForDestination(t *testing.T, condition func(deliverystatus.Destination) bool) deliverystatus.Destination {
	t.Helper()
	require.Eventually(t, func() bool { return condition(deliverystatus.ListDestinations()[0]) }, time.Minute, 10*time.Millisecond)
	return deliverystatus.ListDestinations()[0]
}

func TestStatusReporting(t *testing.T) {
	f := startExporter(t, `{}`)
	f.isOutage.Store(true)
	require.NoError(t, f.consumeEvents(t, "first"))
	failing := waitForDestination(t, func(d deliverystatus.Destination) bool { return d.LastError == "status 400" })
	assert.Equal(t, f.apiURL, failing.Name)
	assert.EqualValues(t, 1, failing.BacklogItems)
	assert.WithinDuration(t, time.Now(), failing.OldestItemTime, time.Minute)

	f.isOutage.Store(false)
	recovered := waitForDestination(t, func(d deliverystatus.Destination) bool { return d.BacklogItems == 0 })
	assert.True(t, recovered.LastSuccessTime.After(recovered.LastErrorTime))
	assert.Zero(t, recovered.OldestItemTime)
	assert.Equal(t, []componentstatus.Status{componentstatus.StatusRecoverableError, componentstatus.StatusOK}, f.getStatuses())

	require.NoError(t, f.consumeEvents(t, "poison", "second"))
	assert.FileExists(t, waitForDestination(t, func(d deliverystatus.Destination) bool { return d.DeadLetterItems == 1 }).DeadLetterPath)
	require.NoError(t, f.exporter.Shutdown(t.Context()))
	assert.Equal(t, componentstatus.StatusOK, f.getStatuses()[len(f.getStatuses())-1])
	assert.Empty(t, deliverystatus.ListDestinations())
}

func TestRejectionWithoutQueue(t *testing.T) {
	f := startExporter(t, `sending_queue: {enabled: false}`)
	f.isOutage.Store(true)
	require.ErrorContains(t, f.consumeEvents(t, "first", "second"), "status 400")
	assert.Zero(t, deliverystatus.ListDestinations()[0].DeadLetterItems)

	f.isOutage.Store(false)
	require.NoError(t, f.consumeEvents(t, "poison", "first", "second"))
	assert.EqualValues(t, 1, deliverystatus.ListDestinations()[0].DeadLetterItems)
}
