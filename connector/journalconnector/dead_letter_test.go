package journalconnector

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
)

func (f *fixture) requestReplay(directoryName string) {
	require.NoError(f.t, os.WriteFile(f.getPipelinePath(directoryName, "replay"), nil, 0o600))
}

func TestDeadLettersAreReplayedToOnePipeline(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ids := formatIDs(0, 200)
	f.getSink("logs/strict").setFault(rejectIDs(ids[7], ids[150]))
	f.getSink("traces/strict").setFault(rejectIDs(ids[:40]...))
	names := []string{"logs/strict", "traces/strict", "logs/lenient", "traces/lenient"}
	f.start(names...)
	require.NoError(t, f.trySend(t.Context(), ids...))
	f.assertDelivered("logs/strict", slices.Concat(ids[:7], ids[8:150], ids[151:]))
	f.assertDelivered("traces/strict", ids[40:])

	f.restart(names...)
	status := f.getStatus("logs/strict")
	assert.EqualValues(t, 2, status.DeadLetterItems)
	assert.EqualValues(t, 40, f.getStatus("traces/strict").DeadLetterItems)
	content, err := os.ReadFile(status.DeadLetterPath)
	require.NoError(t, err)
	assert.Contains(t, string(content), ids[150])

	f.getSink("logs/strict").setFault(nil)
	f.getSink("traces/strict").setFault(nil)
	f.requestReplay("logs-strict")
	f.requestReplay("traces-strict")
	for _, name := range names {
		f.assertDelivered(name, ids)
	}
	waitUntil(t, "the dead letters to be removed", func() bool { return f.getStatus("logs/strict").DeadLetterItems == 0 })
}

func TestFullDeadLetterFileKeepsItemsQueued(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.config.MaxDeadLetterBytes = 1
	ids := formatIDs(0, 300)
	strict := f.getSink("logs")
	strict.setFault(rejectIDs(ids[:3]...))
	f.start("logs")
	for index, id := range ids {
		f.send(id)
		waitUntil(t, "the valid items", func() bool { return len(strict.getSortedIDs()) >= index-2 })
	}
	f.waitForLog("Cannot store a dead letter")
	status := f.getStatus("logs")
	assert.EqualValues(t, 1, status.DeadLetterItems)
	assert.EqualValues(t, 2, status.BacklogItems)

	require.NoError(t, f.shutDown())
	strict.setFault(nil)
	f.start("logs")
	f.requestReplay("logs")
	f.assertDelivered("logs", ids)
}

// A pipeline accepts the items that it filters out, even while its destination is down.
func TestSkippedItemsAreNoEvidence(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	faults := map[string]func(context.Context) error{
		"logs/http": func(ctx context.Context) error {
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, nil)
			if response, err := server.Client().Do(request); err == nil {
				response.Body.Close()
			}
			return errUnauthorized
		},
		"logs/backpressure": func(context.Context) error { return deliverystatus.MarkBackpressure(errUnauthorized) },
		"logs/queue":        func(context.Context) error { return exporterhelper.ErrQueueIsFull },
		"logs/disk":         func(context.Context) error { return &fs.PathError{Op: "write", Err: syscall.ENOSPC} },
		"logs/timeout":      func(context.Context) error { return fmt.Errorf("produce: %w", context.DeadlineExceeded) },
	}
	f := newFixture(t)
	ids := formatIDs(0, 100)
	var names []string
	for name, export := range faults {
		names = append(names, name)
		f.getSink(name).setFault(func(ctx context.Context, batchIDs []string) error {
			if slices.Contains(batchIDs, ids[50]) {
				return export(ctx)
			}
			return nil
		})
	}
	f.start(names...)
	require.NoError(t, f.trySend(t.Context(), ids...))
	for _, name := range names {
		waitUntil(t, name+" is retried many times", func() bool { return f.getStatus(name).FailedRequestCount > 150 })
		f.getSink(name).setFault(nil)
		f.assertDelivered(name, ids)
	}
}
