package metricsconnector

import (
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

const (
	// maxLabelBytes bounds a label's value, which a caller may choose.
	maxLabelBytes = 128
	// seriesExpiration is the time without an update after which a series is removed.
	seriesExpiration  = time.Hour
	overflowAttribute = "otel.metric.overflow"
)

// durationBounds are the bucket bounds of the MCP conventions, in seconds.
var durationBounds = []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300}

// labelSet is a sequence of keys and values, each followed by labelTerminator. It is comparable.
type labelSet string

// labelTerminator does not occur in UTF-8.
const labelTerminator = "\xff"

// addLabel returns s with one more label, unless value is empty.
func (s labelSet) addLabel(key, value string) labelSet {
	if value == "" {
		return s
	}
	value = strings.ToValidUTF8(value[:min(len(value), maxLabelBytes)], "")
	return s + labelSet(key+labelTerminator+value+labelTerminator)
}

func (s labelSet) copyTo(attributes pcommon.Map) {
	if s == overflowLabels {
		attributes.PutBool(overflowAttribute, true)
		return
	}
	parts := strings.Split(string(s), labelTerminator)
	for pair := range slices.Chunk(parts[:len(parts)-1], 2) {
		attributes.PutStr(pair[0], pair[1])
	}
}

var overflowLabels = labelSet("").addLabel(overflowAttribute, "true")

// series is a cumulative histogram or sum.
type series struct {
	startTime, updateTime time.Time
	count                 uint64
	sum                   float64
	// bucketCounts is nil for a sum.
	bucketCounts []uint64
}

// seriesTable holds the series of one metric.
type seriesTable struct {
	name, unit, description string
	isHistogram             bool
	cardinalityLimit        int
	seriesByLabels          map[labelSet]*series
}

func (t *seriesTable) recordValue(labels labelSet, value float64, now time.Time) {
	if t.seriesByLabels[labels] == nil && len(t.seriesByLabels) >= t.cardinalityLimit {
		labels = overflowLabels
	}
	s := t.seriesByLabels[labels]
	if s == nil {
		s = &series{startTime: now}
		if t.isHistogram {
			s.bucketCounts = make([]uint64, len(durationBounds)+1)
		}
		t.seriesByLabels[labels] = s
	}
	s.updateTime = now
	s.count++
	s.sum += value
	if t.isHistogram {
		bucketIndex, _ := slices.BinarySearch(durationBounds, value)
		s.bucketCounts[bucketIndex]++
	}
}

// appendMetric removes the expired series, and appends a metric with the others, if there are any.
func (t *seriesTable) appendMetric(metrics pmetric.MetricSlice, now time.Time) {
	maps.DeleteFunc(t.seriesByLabels, func(_ labelSet, s *series) bool { return now.Sub(s.updateTime) > seriesExpiration })
	if len(t.seriesByLabels) == 0 {
		return
	}
	metric := metrics.AppendEmpty()
	metric.SetName(t.name)
	metric.SetUnit(t.unit)
	metric.SetDescription(t.description)
	if t.isHistogram {
		t.fillHistogram(metric.SetEmptyHistogram(), now)
	} else {
		t.fillSum(metric.SetEmptySum(), now)
	}
}

func (t *seriesTable) fillHistogram(histogram pmetric.Histogram, now time.Time) {
	histogram.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	for labels, s := range t.seriesByLabels {
		point := histogram.DataPoints().AppendEmpty()
		labels.copyTo(point.Attributes())
		point.SetStartTimestamp(pcommon.NewTimestampFromTime(s.startTime))
		point.SetTimestamp(pcommon.NewTimestampFromTime(now))
		point.SetCount(s.count)
		point.SetSum(s.sum)
		point.ExplicitBounds().FromRaw(durationBounds)
		point.BucketCounts().FromRaw(s.bucketCounts)
	}
}

func (t *seriesTable) fillSum(sum pmetric.Sum, now time.Time) {
	sum.SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	sum.SetIsMonotonic(true)
	for labels, s := range t.seriesByLabels {
		point := sum.DataPoints().AppendEmpty()
		labels.copyTo(point.Attributes())
		point.SetStartTimestamp(pcommon.NewTimestampFromTime(s.startTime))
		point.SetTimestamp(pcommon.NewTimestampFromTime(now))
		point.SetDoubleValue(s.sum)
	}
}
