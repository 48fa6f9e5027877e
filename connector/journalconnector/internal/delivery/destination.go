package delivery

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/cursor"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/deadletter"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

const (
	// pipelinesDirectory has a directory for each pipeline, with its cursor and its dead letters.
	pipelinesDirectory = "pipelines"
	cursorFileName     = "cursor"
)

// destination is the state of one pipeline. Its Send is nil if the pipeline is no longer configured.
type destination struct {
	Pipeline
	directory     string
	cursor        *cursor.Cursor
	deadLetters   *deadletter.File
	logger        *zap.Logger
	sampledLogger *zap.Logger

	mu       sync.Mutex
	activity Activity
}

func (t *destination) isOrphaned() bool { return t.Send == nil }

func (t *destination) getCursorPath() string { return filepath.Join(t.directory, cursorFileName) }

// formatDirectoryName maps logs/archive to logs-archive.
func formatDirectoryName(pipelineName string) string {
	return url.QueryEscape(strings.Replace(pipelineName, "/", "-", 1))
}

// parseDirectoryName is the inverse of formatDirectoryName.
func parseDirectoryName(directoryName string) (pipeline Pipeline, isValid bool) {
	name, err := url.QueryUnescape(directoryName)
	signalName, _, _ := strings.Cut(name, "-")
	for signal := range otlpwire.SignalCount {
		if err == nil && signalName == signal.String() {
			return Pipeline{Signal: signal, Name: strings.Replace(name, "-", "/", 1)}, true
		}
	}
	return Pipeline{}, false
}

func (d *Dispatcher) newDestination(pipeline Pipeline) *destination {
	directory := filepath.Join(d.options.Directory, pipelinesDirectory, formatDirectoryName(pipeline.Name))
	logger := d.options.Logger.With(zap.String("pipeline", pipeline.Name))
	return &destination{
		Pipeline: pipeline, directory: directory, logger: logger, sampledLogger: logsampler.NewLogger(logger),
		deadLetters: deadletter.New(directory, pipeline.Signal, d.options.MaxDeadLetterBytes),
	}
}

// openDestinations opens the stored cursors first, because they determine the next sequence numbers.
// A configured pipeline then gets all items from there on, and an orphaned one gets none.
func (d *Dispatcher) openDestinations() error {
	pipelines, err := d.listPipelines()
	if err != nil {
		return err
	}
	var newTargets []*destination
	for _, pipeline := range pipelines {
		target := d.newDestination(pipeline)
		err := d.openCursor(target)
		switch {
		case err == nil:
			d.destinations = append(d.destinations, target)
		case !errors.Is(err, fs.ErrNotExist):
			return err
		case !target.isOrphaned():
			newTargets = append(newTargets, target)
		}
	}
	for _, target := range newTargets {
		if err := d.createCursor(target); err != nil {
			return err
		}
		d.destinations = append(d.destinations, target)
	}
	for _, target := range d.destinations {
		future := rangeset.Range{Start: d.log.GetEnd(target.Signal), End: rangeset.Unbounded}
		if target.isOrphaned() {
			target.cursor.Remove(future)
		} else {
			target.cursor.Add(future)
		}
		target.syncCursor()
	}
	d.destinations = slices.DeleteFunc(d.destinations, (*destination).removeIfUnused)
	return nil
}

// listPipelines returns the configured pipelines, and then those that only have a directory.
func (d *Dispatcher) listPipelines() ([]Pipeline, error) {
	pipelines := slices.Clone(d.options.Pipelines)
	entries, err := os.ReadDir(filepath.Join(d.options.Directory, pipelinesDirectory))
	for _, entry := range entries {
		stored, isValid := parseDirectoryName(entry.Name())
		isConfigured := slices.ContainsFunc(pipelines, func(pipeline Pipeline) bool { return pipeline.Name == stored.Name })
		if entry.IsDir() && isValid && !isConfigured {
			pipelines = append(pipelines, stored)
		}
	}
	return pipelines, err
}

func (d *Dispatcher) openCursor(target *destination) error {
	opened, isIntact, err := cursor.Open(target.getCursorPath())
	if err != nil {
		return err
	}
	target.cursor = opened
	if !isIntact {
		start, err := d.log.GetStart(target.Signal)
		if err != nil {
			return errors.Join(err, opened.Close())
		}
		target.logger.Warn("The cursor is damaged; the pipeline receives the whole journal again", zap.String("path", target.getCursorPath()))
		opened.Add(rangeset.Range{Start: start, End: rangeset.Unbounded})
	}
	for _, r := range opened.GetPending() {
		if r.End == rangeset.Unbounded {
			d.log.AdvanceEnd(target.Signal, r.Start)
		} else {
			d.log.AdvanceEnd(target.Signal, r.End)
		}
	}
	return nil
}

// createCursor starts a new pipeline at the end of the journal: older data was accepted for other destinations.
func (d *Dispatcher) createCursor(target *destination) error {
	if err := os.MkdirAll(target.directory, 0o700); err != nil {
		return err
	}
	future := rangeset.Set{{Start: d.log.GetEnd(target.Signal), End: rangeset.Unbounded}}
	if err := errors.Join(cursor.Create(target.getCursorPath(), future), journal.SyncDirectory(filepath.Dir(target.directory))); err != nil {
		return err
	}
	return d.openCursor(target)
}

// removeIfUnused deletes the directory of an orphaned pipeline that has no data, and warns of one that has.
func (t *destination) removeIfUnused() (isRemoved bool) {
	if !t.isOrphaned() {
		return false
	}
	backlogCount := t.cursor.GetPending().Count()
	deadLetterCount := t.deadLetters.Count()
	if backlogCount > 0 || deadLetterCount > 0 {
		t.logger.Warn("The journal keeps the backlog of a pipeline that is not in the configuration; "+
			"add the pipeline again to deliver it, or delete the directory to discard it",
			zap.Uint64("backlog_items", backlogCount), zap.Int64("dead_letter_items", deadLetterCount), zap.String("directory", t.directory))
		return false
	}
	// The directory stays if it has other files. Without a cursor, it is ignored.
	_ = errors.Join(t.cursor.Close(), os.Remove(t.getCursorPath()), os.Remove(t.directory))
	return true
}

// discardIfDeleted releases an orphaned backlog whose directory the operator has deleted.
func (t *destination) discardIfDeleted() {
	if _, err := os.Stat(t.getCursorPath()); !errors.Is(err, fs.ErrNotExist) {
		return
	}
	droppedCount := t.dropItems(DropDiscarded, t.cursor.GetPending()...)
	if droppedCount > 0 {
		t.logger.Info("Discarded the backlog of a pipeline whose directory was deleted", zap.Int64("items", droppedCount))
	}
}

func (t *destination) syncCursor() {
	if err := t.cursor.Sync(); err != nil {
		t.sampledLogger.Error("Cannot store the cursor; a restart may cause duplicates", zap.Error(err))
	}
}
