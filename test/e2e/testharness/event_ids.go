package testharness

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// FormatEventIDs returns the ids of the test events [start, end).
func FormatEventIDs(start, end int) (ids []string) {
	for n := start; n < end; n++ {
		ids = append(ids, FormatEventID(n))
	}
	return ids
}

// GetEventIDs returns the sorted event ids of the received log records and spans, with duplicates.
func (o *MockOTLP) GetEventIDs() (recordIDs, spanIDs []string) {
	for _, record := range o.GetRecords() {
		recordIDs = append(recordIDs, GetAttribute(record.Attributes(), event.AttrEventID))
	}
	for _, span := range o.GetSpans() {
		spanIDs = append(spanIDs, GetAttribute(span.Attributes(), event.AttrEventID))
	}
	slices.Sort(recordIDs)
	slices.Sort(spanIDs)
	return recordIDs, spanIDs
}

// AssertEventsOnce waits for one log record and one span of each of the sorted expectedIDs, and expects no others.
func (o *MockOTLP) AssertEventsOnce(t testing.TB, expectedIDs []string) {
	t.Helper()
	o.WaitForRecords(t, len(expectedIDs))
	o.WaitForSpans(t, len(expectedIDs))
	recordIDs, spanIDs := o.GetEventIDs()
	assert.Equal(t, expectedIDs, recordIDs, "log records")
	assert.Equal(t, expectedIDs, spanIDs, "spans")
}
