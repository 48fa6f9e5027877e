package agentcatexporter

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/deadletter"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

const replayPollInterval = time.Second

// replayDeadLetters queues the files in the replay directory until ctx ends. Their events bypass the
// pipelines, so no other destination receives them again.
func (x *agentcatExporter) replayDeadLetters(ctx context.Context) {
	ticker := time.NewTicker(replayPollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, path := range x.sender.DeadLetters.ListReplayFiles() {
			if ctx.Err() == nil {
				x.replayFile(ctx, path)
			}
		}
	}
}

func (x *agentcatExporter) replayFile(ctx context.Context, path string) {
	var items [][]byte
	err := deadletter.ReplayFile(path, func(events []*event.Event) error {
		for _, e := range events {
			if x.admitEvent(e) {
				items = append(items, encodeEvent(e))
			}
		}
		_, err := x.enqueueItems(ctx, items)
		return err
	})
	if err != nil {
		x.sampledLogger.Error("Cannot replay all events of a dead-letter file", zap.String("file", path), zap.Error(err))
		return
	}
	x.settings.Logger.Info("Replayed a dead-letter file", zap.String("file", path), zap.Int("events", len(items)))
}
