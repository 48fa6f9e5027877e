package journalconnector

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
)

func TestFailingPipelineAffectsNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.getSink("logs/down").setFault(failAlways)
	f.getSink("traces/panics").setFault(func(context.Context, []string) error { panic("nil map") })
	f.start("logs/down", "logs/up", "traces/panics", "traces/up")
	ids := formatIDs(0, 100)
	startTime := time.Now()
	f.send(ids...)
	f.assertDelivered("logs/up", ids)
	f.assertDelivered("traces/up", ids)
	waitUntil(t, "many retries", func() bool { return f.getSink("logs/down").countRequests() > 200 })
	waitUntil(t, "a recoverable error", func() bool { return f.logsHost.hasStatus(componentstatus.StatusRecoverableError) })

	destinations := deliverystatus.ListDestinations()
	down := destinations[slices.IndexFunc(destinations, func(d deliverystatus.Destination) bool { return d.Name == "logs/down" })]
	assert.EqualValues(t, 100, down.BacklogItems)
	assert.Positive(t, down.BacklogBytes)
	assert.WithinRange(t, down.OldestItemTime, startTime, time.Now())
	assert.Contains(t, down.LastError, "status 401")

	for _, name := range []string{"logs/down", "traces/panics"} {
		f.getSink(name).setFault(nil)
		f.assertDelivered(name, ids)
		assert.Zero(t, f.getStatus(name).DeadLetterItems)
	}
	waitUntil(t, "status OK", func() bool { return f.logsHost.hasStatus(componentstatus.StatusOK) })
	require.NoError(t, f.shutDown())
	assert.Empty(t, slices.DeleteFunc(deliverystatus.ListDestinations(), func(d deliverystatus.Destination) bool { return d.Name != "logs/down" }))
}

func TestMutatingPipelineAffectsNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.getSink("logs/a").mutatesLogs = true
	f.getSink("logs/b").mutatesLogs = true
	f.start("logs/a", "logs/b", "logs/c")
	ids := formatIDs(0, 50)
	f.send(ids...)
	for name := range f.sinks {
		f.assertDelivered(name, ids)
	}
}

func TestBatchesAreLargeAndBounded(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.paddingBytes = 10_000
	f.config.Fsync = false
	f.config.FlushInterval = time.Hour
	f.getSink("logs").setFault(func(_ context.Context, ids []string) error {
		assert.LessOrEqual(t, len(ids)*f.paddingBytes, f.config.MaxBatchBytes)
		return nil
	})
	f.start("logs")
	ids := formatIDs(0, 601)
	f.send(ids[0])
	f.assertDelivered("logs", ids[:1])
	f.send(ids[1:300]...)
	require.NoError(t, f.trySend(t.Context(), ids[300:]...))
	assert.Equal(t, 1, f.getSink("logs").countRequests(), "flush_interval has not passed")

	f.restart("logs")
	f.assertDelivered("logs", ids)
	assert.LessOrEqual(t, f.getSink("logs").countRequests(), 10)
}

func TestOversizeItemIsSentAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.paddingBytes = 3 << 20
	f.start("logs/a", "logs/b", "traces/a")
	require.NoError(t, f.trySend(t.Context(), formatIDs(0, 3)...))
	for name := range f.sinks {
		f.assertDelivered(name, formatIDs(0, 3))
	}
	assert.Equal(t, 3, f.getSink("logs/a").countRequests())
}

func TestBatchTooLargeForDestination(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.getSink("logs").setFault(func(_ context.Context, ids []string) error {
		if len(ids) > 10 {
			return errors.New("status 413")
		}
		return nil
	})
	f.start("logs")
	require.NoError(t, f.trySend(t.Context(), formatIDs(0, 1000)...))
	f.assertDelivered("logs", formatIDs(0, 1000))
}

func TestRetryAfterIsHonored(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const retryAfter = 300 * time.Millisecond
	var firstTime time.Time
	f.getSink("logs").setFault(func(context.Context, []string) error {
		if firstTime.IsZero() {
			firstTime = time.Now()
			return fmt.Errorf("wrapped: %w", exporterhelper.NewThrottleRetry(errors.New("status 429"), retryAfter))
		}
		assert.GreaterOrEqual(t, time.Since(firstTime), retryAfter)
		return nil
	})
	f.start("logs")
	f.send(formatIDs(0, 1)...)
	f.assertDelivered("logs", formatIDs(0, 1))
}

func TestShutdownCancelsAndAbandonsRequests(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.config.ShutdownTimeout = 100 * time.Millisecond
	release := make(chan struct{})
	defer close(release)
	f.getSink("logs/hangs").setFault(func(ctx context.Context, _ []string) error {
		<-ctx.Done()
		return ctx.Err()
	})
	f.getSink("traces/ignores").setFault(func(context.Context, []string) error {
		<-release
		return errUnauthorized
	})
	f.start("logs/hangs", "traces/ignores")
	ids := formatIDs(0, 5)
	f.send(ids...)
	waitUntil(t, "both requests", func() bool {
		return f.getSink("logs/hangs").countRequests()+f.getSink("traces/ignores").countRequests() == 2
	})
	for _, sink := range f.sinks {
		sink.setFault(nil)
	}
	f.restart("logs/hangs", "traces/ignores")
	f.assertDelivered("logs/hangs", ids)
	f.assertDelivered("traces/ignores", ids)
}

func TestNoCredentialIsStoredOrLogged(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	secret := fmt.Sprintf("t%016xQz7w", uint64(0x9e3779b97f4a7c15))
	f.getSink("logs").setFault(func(ctx context.Context, _ []string) error {
		assert.Empty(t, client.FromContext(ctx).Metadata.Get("authorization"))
		return fmt.Errorf("Post \"https://user:%[1]s@backend.example/%[1]s/v1/logs?k=%[1]s\": invalid header Authorization: Bearer %[1]s\x1b[2J", secret)
	})
	f.start("logs")
	metadata := client.NewMetadata(map[string][]string{"authorization": {"Bearer " + secret}})
	require.NoError(t, f.trySend(client.NewContext(t.Context(), client.Info{Metadata: metadata}), "event"))
	f.waitForLog("The pipeline failed")

	segment, err := os.ReadFile(f.listSegments()[0])
	require.NoError(t, err)
	lastError := f.getStatus("logs").LastError
	assert.Contains(t, lastError, "https://backend.example")
	assert.NotContains(t, lastError, "\x1b")
	assert.NotContains(t, fmt.Sprint(lastError, f.logOutput.All(), string(segment)), secret)
}
