// Package delivery appends log records and spans to the journal, and sends them to each pipeline at its own pace.
package delivery

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/itemlog"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/diskspace"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

const (
	maxSegmentBytes = 8 << 20
	// minSegmentCount keeps a segment, which is the unit of deletion, a small fraction of the size limit.
	minSegmentCount = 16
	// lockTimeout covers the shutdown of a previous process.
	lockTimeout = 3 * time.Second
	// maintenanceInterval is the period of cursor syncs, segment deletion and the check for replay requests.
	maintenanceInterval = time.Second
	// cancellationTimeout is the time after which a pipeline that ignores cancellation is abandoned.
	cancellationTimeout = 250 * time.Millisecond
)

// ErrFull means that the journal has reached its size limit.
var ErrFull = errors.New("the journal has reached max_bytes")

// Pipeline is a configured pipeline behind the journal.
type Pipeline struct {
	Signal otlpwire.Signal
	// Name is the pipeline's ID, such as "logs/archive".
	Name string
	// Send returns nil only if the pipeline has accepted all items.
	Send func(context.Context, otlpwire.Items) error
}

// Options configures a Dispatcher. The connector's Config documents the limits.
type Options struct {
	Directory, ImportDirectory   string
	MaxBytes, MaxDeadLetterBytes int64
	MaxBatchBytes                int
	FlushInterval                time.Duration
	MaxRetryInterval             time.Duration
	ShutdownTimeout              time.Duration
	// DropOldest is true for the names of the pipelines that lose their oldest items when the journal is full.
	DropOldest map[string]bool
	Pipelines  []Pipeline
	Logger     *zap.Logger
	// OnMaintenance is called after each round of maintenance.
	OnMaintenance func(*Dispatcher)
	// OpenFile is journal.Options.OpenFile.
	OpenFile func(path string, flag int) (journal.File, error)
	// GetDiskUsage measures the disk that holds Directory.
	GetDiskUsage func(directory string) diskspace.Usage
}

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	options       Options
	log           *itemlog.Log
	sampledLogger *zap.Logger
	// destinations holds the configured and the orphaned pipelines. It does not change after Open.
	destinations []*destination
	// reclaimMu serializes the deletion of segments.
	reclaimMu sync.Mutex
	// appendErr points to the result of the last Append or Sync.
	appendErr atomic.Pointer[error]

	signals        [otlpwire.SignalCount]signalWorkers
	shutdown       *shutdownSchedule
	background     sync.WaitGroup
	stopBackground context.CancelFunc
}

// signalWorkers are the send loops of one signal, which the Collector starts and stops apart from the other's.
type signalWorkers struct {
	loops sync.WaitGroup
	// draining is closed by StopSignal.
	draining chan struct{}
	cache    batchCache
}

// Open opens the journal and the state of its pipelines. Nothing is sent before StartSignal.
func Open(ctx context.Context, options Options) (*Dispatcher, error) {
	if err := os.MkdirAll(filepath.Join(options.Directory, pipelinesDirectory), 0o700); err != nil {
		return nil, err
	}
	_ = journal.SyncDirectory(filepath.Dir(options.Directory)) // the parent may be unreadable
	d := &Dispatcher{options: options, sampledLogger: logsampler.NewLogger(options.Logger)}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	var err error
	d.log, err = itemlog.Open(ctx, journal.Options{
		Directory:    options.Directory,
		SegmentBytes: d.getSegmentBytes(),
		OpenFile:     options.OpenFile,
		OnCorruption: func(corruption journal.Corruption) {
			options.Logger.Warn("Skipping damaged bytes in the journal; all other records are delivered",
				zap.Int("bytes", corruption.Bytes), zap.String("copy", corruption.CopyPath))
		},
		OnSyncError: func(err error) { d.sampledLogger.Error("Cannot sync the journal", zap.Error(err)) },
	})
	if err != nil {
		return nil, err
	}
	if err := d.openDestinations(); err != nil {
		return nil, errors.Join(err, d.closeFiles())
	}
	for signal := range d.signals {
		d.signals[signal].draining = make(chan struct{})
	}
	d.shutdown = newShutdownSchedule(options.ShutdownTimeout)
	backgroundCtx, stopBackground := context.WithCancel(context.Background())
	d.stopBackground = stopBackground
	d.background.Go(func() { d.runMaintenance(backgroundCtx) })
	d.startImports(backgroundCtx)
	return d, nil
}

func (d *Dispatcher) getSegmentBytes() int64 {
	return min(d.options.MaxBytes/minSegmentCount, maxSegmentBytes)
}

// Append writes entries with one append, unless the journal is full. They then survive the end of the process.
func (d *Dispatcher) Append(entries []itemlog.Entry) (appended itemlog.Appended, err error) {
	err = d.ensureSpace()
	if err == nil {
		appended, err = d.log.Append(entries)
	}
	d.recordAppendResult(err)
	return appended, err
}

// Sync returns once appended survives a power cut.
func (d *Dispatcher) Sync(appended itemlog.Appended) error {
	err := d.log.Sync(appended)
	d.recordAppendResult(err)
	return err
}

func (d *Dispatcher) recordAppendResult(err error) {
	if err == nil {
		d.appendErr.Store(nil)
		return
	}
	stored := err
	d.appendErr.Store(&stored)
}

// StartSignal starts to send to the pipelines of signal.
func (d *Dispatcher) StartSignal(signal otlpwire.Signal) {
	workers := &d.signals[signal]
	var loops []*sendLoop
	for _, target := range d.destinations {
		if target.Signal == signal && !target.isOrphaned() {
			loops = append(loops, newSendLoop(d, target, workers))
		}
	}
	workers.cache.pipelineCount = len(loops)
	for _, loop := range loops {
		workers.loops.Go(loop.run)
	}
}

// StopSignal lets the healthy pipelines of signal catch up, and returns shortly after ShutdownTimeout at the latest.
// Both signals share that timeout. It must be called at most once for each signal.
func (d *Dispatcher) StopSignal(signal otlpwire.Signal) {
	d.shutdown.start()
	workers := &d.signals[signal]
	close(workers.draining)
	stopped := make(chan struct{})
	go func() {
		workers.loops.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
		return
	case <-d.shutdown.requestCtx.Done():
	}
	select {
	case <-stopped:
	case <-time.After(cancellationTimeout):
	}
}

// Close deletes what has been delivered, and closes the files. Call StopSignal first.
func (d *Dispatcher) Close() error {
	d.shutdown.finish()
	d.stopBackground()
	d.background.Wait()
	d.reclaimSegments()
	return d.closeFiles()
}

func (d *Dispatcher) closeFiles() error {
	var err error
	for _, target := range d.destinations {
		err = cmp.Or(err, target.cursor.Close())
	}
	return errors.Join(err, d.log.Close())
}

func (d *Dispatcher) runMaintenance(ctx context.Context) {
	ticker := time.NewTicker(maintenanceInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, target := range d.destinations {
			if target.isOrphaned() {
				target.discardIfDeleted()
			} else if target.deadLetters.IsReplayRequested() {
				d.replayDeadLetters(target)
			}
		}
		d.reclaimSegments()
		d.options.OnMaintenance(d)
	}
}
