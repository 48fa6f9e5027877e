package mcpreceiver

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/commitgroup"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/eventpayload"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/sdkmatch"
)

const dataFormat = "agentcat"

var (
	outcomeAccepted = newOutcomeOption("accepted")
	outcomeRefused  = newOutcomeOption("refused")
)

func newOutcomeOption(name string) metric.AddOption {
	return metric.WithAttributeSet(attribute.NewSet(attribute.String("outcome", name)))
}

// pipelines passes events to the logs and traces pipelines. Either consumer may be nil.
type pipelines struct {
	logs         consumer.Logs
	traces       consumer.Traces
	spanPayloads bool
	sdkMatcher   *sdkmatch.Matcher

	obsReport *receiverhelper.ObsReport
	telemetry *metadata.TelemetryBuilder
	logger    *zap.Logger
}

func newPipelines(set receiver.Settings, cfg *Config, telemetry *metadata.TelemetryBuilder) (*pipelines, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{
		ReceiverID: set.ID, Transport: "http", ReceiverCreateSettings: set,
	})
	return &pipelines{sdkMatcher: sdkmatch.New(), spanPayloads: cfg.SpanPayloads, obsReport: report, telemetry: telemetry, logger: logsampler.NewLogger(set.Logger)}, err
}

// consume passes events to the pipelines, and returns once every journal behind them has synced.
func (p *pipelines) consume(ctx context.Context, events []*event.Event) error {
	group, err := p.appendEvents(ctx, events)
	if err == nil {
		err = group.Sync()
	}
	p.countEvents(ctx, len(events), err)
	return err
}

// consumeWithoutSync is consume without the wait for the fsync. The events survive the end of the process.
func (p *pipelines) consumeWithoutSync(ctx context.Context, events []*event.Event) error {
	_, err := p.appendEvents(ctx, events)
	p.countEvents(ctx, len(events), err)
	return err
}

func (p *pipelines) countEvents(ctx context.Context, eventCount int, err error) {
	outcome := outcomeAccepted
	if err != nil {
		outcome = outcomeRefused
	}
	p.telemetry.McpEvents.Add(ctx, int64(eventCount), outcome)
}

// appendEvents runs both pipelines in one commit group, so that a journal stores the log records and the
// spans of events with one append.
func (p *pipelines) appendEvents(ctx context.Context, events []*event.Event) (*commitgroup.Group, error) {
	ctx, group := commitgroup.NewContext(ctx)
	if err := p.runPipelines(ctx, events); err != nil {
		group.Discard()
		return nil, err
	}
	return group, group.Append()
}

// runPipelines fills in the defaults of events and passes them to the pipelines. The logs pipeline runs first and
// determines the result: if a traces error also failed the call, the retry would duplicate every log record.
func (p *pipelines) runPipelines(ctx context.Context, events []*event.Event) error {
	now := time.Now()
	entries := make([]*otelmap.Entry, len(events))
	for i, e := range events {
		e.FillDefaults(now)
		p.sdkMatcher.MatchEvent(e)
		entries[i] = otelmap.NewEntry(e)
	}
	ctx, payloads := eventpayload.NewContext(ctx, entries)
	var err error
	if p.logs != nil {
		logsCtx := p.obsReport.StartLogsOp(ctx)
		err = p.logs.ConsumeLogs(logsCtx, otelmap.BuildLogs(entries, now))
		p.obsReport.EndLogsOp(logsCtx, dataFormat, len(entries), err)
	}
	if p.traces != nil && err == nil {
		payloads.RetainForSpans()
		err = p.consumeSpans(ctx, entries)
	}
	return err
}

func (p *pipelines) consumeSpans(ctx context.Context, entries []*otelmap.Entry) error {
	traces := otelmap.BuildTraces(entries, func(entry *otelmap.Entry, span ptrace.Span) { p.finishSpan(ctx, entry, span) })
	spanCount := traces.SpanCount()
	if spanCount == 0 {
		return nil
	}
	// Ignore cancellation: if the client disconnects now, its retry is dropped as a duplicate and the spans would
	// be lost.
	ctx = p.obsReport.StartTracesOp(context.WithoutCancel(ctx))
	err := p.traces.ConsumeTraces(ctx, traces)
	p.obsReport.EndTracesOp(ctx, dataFormat, spanCount, err)
	if err == nil || p.logs == nil {
		return err
	}
	p.telemetry.McpSpansLost.Add(ctx, int64(spanCount))
	p.logger.Warn("The traces pipeline refused spans; their events are kept as log records only", zap.Error(err))
	return nil
}

func (p *pipelines) finishSpan(ctx context.Context, entry *otelmap.Entry, span ptrace.Span) {
	span.Attributes().Remove(event.AttrUntruncatedGuardRules)
	if ruleIDs := eventpayload.GetGuardRules(ctx, entry.Event.ID); ruleIDs != "" {
		span.Attributes().PutStr(event.AttrGuardRules, ruleIDs)
	}
	if p.spanPayloads {
		entry.PutPayloads(span)
	}
	span.Attributes().PutBool(event.AttrRedactPending, true)
}
