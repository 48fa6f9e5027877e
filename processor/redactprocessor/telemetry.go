package redactprocessor

import (
	"context"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor/internal/metadata"
)

// telemetry counts redactions by rule. It never receives the masked values.
type telemetry struct {
	counters *metadata.TelemetryBuilder
	logger   *zap.Logger
	// ruleOptions caches a []metric.AddOption for each rule name.
	ruleOptions sync.Map
}

func newTelemetry(set component.TelemetrySettings) (*telemetry, error) {
	counters, err := metadata.NewTelemetryBuilder(set)
	return &telemetry{counters: counters, logger: logsampler.NewLogger(set.Logger)}, err
}

func (t *telemetry) countMarkers(ctx context.Context, hits []redact.Hit) {
	for _, hit := range hits {
		reason, isWithheld := redact.ParseWithheldReason(hit.Rule)
		if !isWithheld {
			t.counters.ProcessorRedactMasked.Add(ctx, int64(hit.Count), t.getRuleOptions(hit.Rule)...)
			continue
		}
		reason = strings.ReplaceAll(reason, "-", "_")
		t.counters.ProcessorRedactWithheld.Add(ctx, int64(hit.Count), metric.WithAttributes(attribute.String("reason", reason)))
		t.logger.Warn("A value could not be scanned for secrets and was withheld", zap.String("reason", reason))
	}
}

func (t *telemetry) countMissingPayload(ctx context.Context) {
	t.counters.ProcessorRedactWithheld.Add(ctx, 1, metric.WithAttributes(attribute.String("reason", "failure")))
	t.logger.Warn("The payload of a span or finding is not available, so its free text was withheld; " +
		"run redact in the collector that has the mcp receiver, before any batch processor or queue")
}

func (t *telemetry) warnUnsharedSecrets(err error) {
	t.logger.Warn("Cannot store secret fingerprints in the state directory", zap.Error(err))
}

func (t *telemetry) countDrop(ctx context.Context, rule string) {
	t.counters.ProcessorRedactDropped.Add(ctx, 1, t.getRuleOptions(rule)...)
}

func (t *telemetry) getRuleOptions(rule string) []metric.AddOption {
	if known, ok := t.ruleOptions.Load(rule); ok {
		return known.([]metric.AddOption)
	}
	label := []metric.AddOption{metric.WithAttributeSet(attribute.NewSet(attribute.String("rule", rule)))}
	t.ruleOptions.Store(rule, label)
	return label
}
