package journalconnector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/itemlog"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/commitgroup"
	"github.com/otelcolmcp/otelcol-mcp/internal/diskspace"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// sharedJournal is the part of a configured connector that both signals share.
type sharedJournal struct {
	id        component.ID
	owner     string
	config    *Config
	logger    *zap.Logger
	telemetry *telemetry
	health    healthReporter
	// pipelines is complete before Start.
	pipelines []delivery.Pipeline
	// Tests of disk failures replace openFile and getDiskUsage.
	getDiskUsage func(directory string) diskspace.Usage
	openFile     func(path string, flag int) (journal.File, error)
	dispatcher   *delivery.Dispatcher
}

func newSharedJournal(set connector.Settings, cfg *Config) (*sharedJournal, error) {
	telemetry, err := newTelemetry(set, cfg.MaxBytes)
	return &sharedJournal{
		id: set.ID, owner: "connector/" + set.ID.String(), config: cfg, logger: set.Logger, telemetry: telemetry,
		openFile: journal.OpenFile, getDiskUsage: diskspace.GetUsage,
	}, err
}

func (j *sharedJournal) Start(ctx context.Context, _ component.Host) error {
	directory, err := j.config.resolveDirectory(j.id)
	if err != nil {
		return err
	}
	j.dispatcher, err = delivery.Open(ctx, delivery.Options{
		Directory: directory, ImportDirectory: j.config.ImportDirectory,
		MaxBytes: j.config.MaxBytes, MaxDeadLetterBytes: j.config.MaxDeadLetterBytes, MaxBatchBytes: j.config.MaxBatchBytes,
		FlushInterval: j.config.FlushInterval, MaxRetryInterval: j.config.MaxRetryInterval, ShutdownTimeout: j.config.ShutdownTimeout,
		DropOldest: j.listDropOldest(), Pipelines: j.pipelines, Logger: j.logger, OnMaintenance: j.health.reportChanges,
		OpenFile: j.openFile, GetDiskUsage: j.getDiskUsage,
	})
	switch {
	case errors.Is(err, journal.ErrLocked):
		return fmt.Errorf("%s: %w; give each collector its own %s", directory, err, statedir.Variable)
	case err != nil && j.config.Directory == "":
		return statedir.WrapWriteError(err)
	case err != nil:
		return fmt.Errorf("cannot open the journal in %s: %w", directory, err)
	}
	return j.telemetry.start(j.dispatcher)
}

func (j *sharedJournal) listDropOldest() map[string]bool {
	dropOldest := map[string]bool{}
	for id, settings := range j.config.Pipelines {
		dropOldest[id.String()] = settings.DropOldest
		if !slices.ContainsFunc(j.pipelines, func(pipeline delivery.Pipeline) bool { return pipeline.Name == id.String() }) {
			j.logger.Warn("The pipelines setting names a pipeline that does not receive from this connector", zap.Stringer("pipeline", id))
		}
	}
	return dropOldest
}

func (j *sharedJournal) Shutdown(context.Context) error {
	j.telemetry.shutdown()
	if j.dispatcher == nil {
		return nil
	}
	return j.dispatcher.Close()
}

// consume stages payload in the commit group of ctx or, without one, stores it before it returns.
// Nothing else of ctx is stored, so client metadata reaches neither the disk nor a pipeline.
func (j *sharedJournal) consume(ctx context.Context, signal otlpwire.Signal, payload otlpwire.Payload) error {
	entries := itemlog.NewEntries(signal, "", payload, j.config.MaxBatchBytes)
	if len(entries) == 0 {
		return nil
	}
	createCommit := func() *commit { return &commit{journal: j} }
	addEntries := func(staged *commit) { staged.entries = append(staged.entries, entries...) }
	if commitgroup.Stage(ctx, j.owner, createCommit, addEntries) {
		return nil
	}
	direct := commit{journal: j, entries: entries}
	if err := direct.Append(); err != nil {
		return err
	}
	return direct.Sync()
}

// commit is the data of one request. It implements commitgroup.Participant, and its errors are retryable.
type commit struct {
	journal   *sharedJournal
	entries   []itemlog.Entry
	itemCount int
	appended  itemlog.Appended
}

func (c *commit) Append() (err error) {
	c.itemCount = itemlog.CountItems(c.entries)
	c.appended, err = c.journal.dispatcher.Append(c.entries)
	c.entries = nil
	return c.journal.telemetry.recordWriteError(c.itemCount, err)
}

func (c *commit) Sync() error {
	if !c.journal.config.Fsync {
		return nil
	}
	return c.journal.telemetry.recordWriteError(c.itemCount, c.journal.dispatcher.Sync(c.appended))
}
