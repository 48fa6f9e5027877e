package eventpayload

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func newEntry(id, body string) *otelmap.Entry {
	return &otelmap.Entry{Event: &event.Event{ID: id}, Body: rawjson.Value(body)}
}

func TestPayloadIsRetainedUntilEveryConsumerClaimsIt(t *testing.T) {
	ctx, set := NewContext(t.Context(), []*otelmap.Entry{newEntry("a", "1")})
	set.RetainForSpans()
	assert.Nil(t, ClaimForSpan(t.Context(), "a"), "no consumer is registered")

	defer RegisterSpanConsumer()()
	defer RegisterSpanConsumer()()
	set.RetainForSpans()
	require.Same(t, set["a"], ClaimForSpan(ctx, "a"))
	assert.Same(t, set["a"], ClaimForSpan(t.Context(), "a"))
	assert.Nil(t, ClaimForSpan(t.Context(), "a"))
	assert.Zero(t, retained.sizeBytes)
}

func TestAmbiguousIDHasNoPayload(t *testing.T) {
	ctx, _ := NewContext(t.Context(), []*otelmap.Entry{newEntry("a", "1"), newEntry("a", "2"), newEntry("a", "2"), newEntry("b", "1"), newEntry("b", "1")})
	assert.Nil(t, ClaimForSpan(ctx, "a"))
	assert.NotNil(t, ClaimForSpan(ctx, "b"))

	c := newCache()
	c.addPayload("a", &Payload{Body: "1"})
	c.addPayload("a", &Payload{Body: "2"})
	assert.Nil(t, c.getPayload("a"))
}

func TestCacheLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache()
		large := &Payload{Body: strings.Repeat("a", maxRetainedBytes/3)}
		for _, key := range []string{"a", "b", "c"} {
			c.addPayload(key, large)
		}
		assert.Nil(t, c.getPayload("a"))
		assert.Same(t, large, c.getPayload("b"))
		time.Sleep(2 * maxRetainedAge)
		assert.Nil(t, c.getPayload("c"))
		assert.Zero(t, c.sizeBytes)
	})
}
