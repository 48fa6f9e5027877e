package ingest

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestDeduplicatorCapacity(t *testing.T) {
	d := newDeduplicator()
	acceptEvent := func(id int) (isNew bool) {
		reserved, err := d.reserveEvents(t.Context(), []*event.Event{{ID: strconv.Itoa(id)}})
		require.NoError(t, err)
		d.finishReservation(reserved, true)
		return len(reserved.events) == 1
	}
	for id := range acceptedKeyCapacity {
		require.True(t, acceptEvent(id))
	}
	assert.False(t, acceptEvent(0), "the oldest key is within the capacity")
	assert.True(t, acceptEvent(acceptedKeyCapacity))
	assert.True(t, acceptEvent(0), "the oldest key is evicted")
}
