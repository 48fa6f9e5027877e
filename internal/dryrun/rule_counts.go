package dryrun

import (
	"cmp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// ruleCount is the number of times that a rule modified, dropped or flagged an item.
type ruleCount struct {
	// counter is the metric name without its "otelcol_" and "processor_" prefixes.
	counter string
	rule    string
	count   int64
}

// parseRuleCounts returns the non-zero counters in an OTLP metrics request that identify a rule, sorted.
func parseRuleCounts(request []byte) ([]ruleCount, error) {
	metrics, err := new(pmetric.ProtoUnmarshaler).UnmarshalMetrics(request)
	if err != nil {
		return nil, err
	}
	var counts []ruleCount
	for _, resource := range metrics.ResourceMetrics().All() {
		for _, scope := range resource.ScopeMetrics().All() {
			for _, metric := range scope.Metrics().All() {
				counts = appendRuleCounts(counts, metric)
			}
		}
	}
	slices.SortFunc(counts, func(a, b ruleCount) int {
		return cmp.Or(cmp.Compare(a.counter, b.counter), cmp.Compare(a.rule, b.rule))
	})
	return counts, nil
}

func appendRuleCounts(counts []ruleCount, metric pmetric.Metric) []ruleCount {
	if metric.Type() != pmetric.MetricTypeSum {
		return counts
	}
	counter := strings.TrimPrefix(strings.TrimPrefix(metric.Name(), "otelcol_"), "processor_")
	for _, point := range metric.Sum().DataPoints().All() {
		rule := getRuleName(point.Attributes())
		if rule != "" && point.IntValue() != 0 {
			counts = append(counts, ruleCount{counter: counter, rule: rule, count: point.IntValue()})
		}
	}
	return counts
}

// getRuleName returns the rule that the attributes of a data point identify, or "".
func getRuleName(attributes pcommon.Map) string {
	values := map[string]string{}
	for key, value := range attributes.All() {
		values[key] = value.AsString()
	}
	if values["outcome"] == "duplicate" {
		return "duplicate id"
	}
	return cmp.Or(values["rule"], values["reason"], values["filter"])
}
