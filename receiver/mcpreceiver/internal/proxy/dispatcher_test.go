package proxy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/metadata"
)

// startTestDispatcher returns a dispatcher, and a function that records a call and returns how long that blocked.
func startTestDispatcher(t *testing.T, consume downstream.Consumer) (*dispatcher, func() time.Duration) {
	telemetry, err := metadata.NewTelemetryBuilder(componenttest.NewNopTelemetrySettings())
	require.NoError(t, err)
	var link downstream.Link
	link.Attach(downstream.Target{Consume: consume, Telemetry: telemetry, Logger: zap.NewNop()})
	d := startDispatcher(&link)
	t.Cleanup(func() { d.shutdown(context.Background()) })
	return d, func() time.Duration {
		start := time.Now()
		d.dispatchAndWait(func() { d.enqueueEvent(&event.Event{DurationMS: new(1.0)}) })
		return time.Since(start)
	}
}

func TestHandoffTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delays := make(chan time.Duration, 1)
		d, recordCall := startTestDispatcher(t, func(context.Context, []*event.Event) error {
			time.Sleep(<-delays)
			return nil
		})
		delays <- 10 * time.Millisecond
		assert.Equal(t, 10*time.Millisecond, recordCall())
		delays <- time.Hour
		assert.Equal(t, handoffTimeout, recordCall())
		time.Sleep(stallTimeout)
		delays <- time.Hour
		assert.Zero(t, recordCall(), "a stalled pipeline must not delay each message of a stream")
		synctest.Sleep(2 * time.Hour)
		assert.Zero(t, d.queue.countEvents())
	})
}

func TestPermanentErrorDropsOneEvent(t *testing.T) {
	var acceptedIDs []string
	isRejected := func(e *event.Event) bool { return e.ID == "b" }
	d, _ := startTestDispatcher(t, func(_ context.Context, events []*event.Event) error {
		if slices.ContainsFunc(events, isRejected) {
			return consumererror.NewPermanent(errors.New("invalid"))
		}
		acceptedIDs = append(acceptedIDs, events[0].ID)
		return nil
	})
	d.deliverEvents(t.Context(), []*event.Event{{ID: "a"}, {ID: "b"}, {ID: "c"}})
	assert.Equal(t, []string{"a", "c"}, acceptedIDs)
}

func TestRetryAfterPipelineError(t *testing.T) {
	f := newProxyFixture(t, handleToolCall)
	var attemptCount atomic.Int32
	f.setPipeline(func(context.Context, []*event.Event) error {
		if attemptCount.Add(1) <= 3 {
			return errors.New("full")
		}
		return nil
	})
	assert.Equal(t, toolCallResponse, f.postMessage(toolCallRequest).readBody())
	assert.False(t, f.waitForSingleCall().HasFailed())
	assert.Zero(t, f.getUnrecordedCount())
}

func TestHandoffPrecedesResponseEnd(t *testing.T) {
	largeResponse := strings.Replace(toolCallResponse, "ñ", strings.Repeat("a ", 50_000), 1)
	stream := "data: " + largeResponse + "\n\n"
	for _, c := range []struct {
		status                    int
		mediaType, encoding, body string
	}{
		{200, "application/json", "", largeResponse},
		{200, mediatype.EventStream, "", stream},
		{200, mediatype.EventStream, "gzip", compressGzip(stream)},
		{500, "text/html", "", largeResponse},
	} {
		for _, hasLength := range []bool{true, false} {
			runInBothModes(t, func(t *testing.T, mode func(*Config)) {
				f := newProxyFixture(t, withEmptyToolList(func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", c.mediaType)
					w.Header().Set(headerContentEncoding, c.encoding)
					if hasLength {
						w.Header().Set("Content-Length", strconv.Itoa(len(c.body)))
					}
					w.WriteHeader(c.status)
					fmt.Fprint(w, c.body)
				}), mode)
				f.setPipeline(blockCalls(t))
				start := time.Now()
				f.postMessage(toolCallRequest).readBody()
				assert.GreaterOrEqual(t, time.Since(start), handoffTimeout, "%d %s, hasLength=%t", c.status, c.mediaType, hasLength)
				assert.Positive(t, f.proxy.dispatcher.queue.countEvents())
			})
		}
	}
}

// blockCalls returns a pipeline that accepts no tool call until the test ends.
func blockCalls(t *testing.T) downstream.Consumer {
	return func(_ context.Context, events []*event.Event) error {
		if slices.ContainsFunc(events, func(e *event.Event) bool { return e.GetMethod() == "tools/call" }) {
			<-t.Context().Done()
		}
		return nil
	}
}

func TestPipelineFailureIsolation(t *testing.T) {
	f := newProxyFixture(t, handleToolCall)
	for i, pipeline := range []downstream.Consumer{
		func(context.Context, []*event.Event) error { return consumererror.NewPermanent(errors.New("invalid")) },
		func(context.Context, []*event.Event) error { panic("boom") },
	} {
		f.setPipeline(pipeline)
		assert.Equal(t, toolCallResponse, f.postMessage(toolCallRequest).readBody())
		require.Eventually(t, func() bool { return f.getUnrecordedCount() == int64(i+1) }, defaultTimeout, time.Millisecond)
	}
	assert.Positive(t, f.logs.FilterMessageSnippet("could not record").Len())
}

func TestBlockedPipelineOverflow(t *testing.T) {
	f := newProxyFixture(t, handleToolCall)
	stalled := make(chan struct{})
	f.setPipeline(func(context.Context, []*event.Event) error { <-stalled; return nil })
	const calls = 700
	large := strings.Replace(toolCallRequest, `"cats"`, "["+strings.Repeat(`"`+strings.Repeat("a ", 4000)+`",`, 15)+"0]", 1)
	for range calls {
		require.Equal(t, toolCallResponse, f.postMessage(large).readBody())
	}
	require.Eventually(t, func() bool { return f.getUnrecordedCount() > 0 }, defaultTimeout, time.Millisecond)
	close(stalled)
	f.shutdown()
	assert.EqualValues(t, calls, int64(len(f.getCalls()))+f.getUnrecordedCount())
	assert.False(t, slices.ContainsFunc(f.getCalls(), (*event.Event).HasFailed))
}
