package storeexporter

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/diskspace"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

const maxPruneInterval = time.Minute

type storeExporter struct {
	cfg    *Config
	logger *zap.Logger
	// receivesLogs is set before Start if the exporter is in a logs pipeline. It then ignores the span of an event,
	// because the log record has the payloads too.
	receivesLogs bool

	// store is nil while the exporter is disabled or not started.
	store       *store.Store
	stopPruning func()

	// getDiskUsage is diskspace.GetUsage, except in tests.
	getDiskUsage func(directory string) diskspace.Usage
	discards     discardCounter
	unregister   func()
}

func newStoreExporter(cfg *Config, settings exporter.Settings) *storeExporter {
	e := &storeExporter{cfg: cfg, logger: logsampler.NewLogger(settings.Logger), getDiskUsage: diskspace.GetUsage}
	e.discards.status = deliverystatus.Destination{Component: settings.ID.String(), Name: store.FileName}
	return e
}

// Start does not wait for the database: one that cannot be opened must not keep the collector from recording.
func (e *storeExporter) Start(context.Context, component.Host) error {
	if !e.cfg.Enabled {
		return nil
	}
	var err error
	e.store, err = store.Acquire(e.cfg.Directory)
	if err != nil {
		return err
	}
	e.store.SetDamageHandler(func(cause error, damagedPath string) {
		e.logger.Warn("The store was damaged; moved it aside and started an empty one", zap.String("path", damagedPath), zap.Error(cause))
	})
	e.unregister = deliverystatus.Register(e.discards.listDestinations)
	ctx, cancel := context.WithCancel(context.Background())
	var pruneLoop sync.WaitGroup
	pruneLoop.Go(func() { e.prunePeriodically(ctx) })
	e.stopPruning = func() {
		cancel()
		pruneLoop.Wait()
	}
	return nil
}

// prunePeriodically expires events while none arrive.
func (e *storeExporter) prunePeriodically(ctx context.Context) {
	ticks := time.Tick(min(maxPruneInterval, e.cfg.MaxAge/2))
	for {
		if err := e.store.Prune(ctx, e.computeLimits()); err != nil && ctx.Err() == nil {
			e.logger.Warn("Cannot write to the store; the web UI shows no new events until this is fixed", zap.Error(err))
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

func (e *storeExporter) Shutdown(context.Context) error {
	if e.store == nil {
		return nil
	}
	e.unregister()
	e.stopPruning()
	return e.store.Release()
}

func (e *storeExporter) consumeLogs(ctx context.Context, logs plog.Logs) error {
	if e.store == nil {
		return nil
	}
	return e.writeBatch(ctx, convertLogs(logs))
}

func (e *storeExporter) consumeTraces(ctx context.Context, traces ptrace.Traces) error {
	if e.store == nil {
		return nil
	}
	return e.writeBatch(ctx, convertTraces(traces, e.receivesLogs))
}
