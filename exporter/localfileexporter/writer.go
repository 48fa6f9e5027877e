package localfileexporter

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/DeRuina/timberjack"
	"github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter"
	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/diskspace"
	"github.com/otelcolmcp/otelcol-mcp/internal/jsonlines"
)

const fileMode = 0o600

// writer appends whole lines to a rotated file. It is safe for concurrent use.
type writer struct {
	config *fileexporter.Config
	logger *zap.Logger
	// getDiskUsage is diskspace.GetUsage, except in tests.
	getDiskUsage func(directory string) diskspace.Usage

	mu sync.Mutex
	// file is nil before the first write and after a failed one.
	file *timberjack.Logger
	// storedBytes is an upper bound of the size of the active file and its backups.
	storedBytes int64
}

func newWriter(config *fileexporter.Config, logger *zap.Logger) *writer {
	return &writer{config: config, logger: logsampler.NewLogger(logger), getDiskUsage: diskspace.GetUsage}
}

// Start does not fail, so that an unwritable local file cannot stop the other destinations.
func (w *writer) Start(context.Context, component.Host) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.openFile(); err != nil {
		w.logger.Error("Cannot open the file; each write tries again", zap.Error(err))
	}
	return nil
}

func (w *writer) Shutdown(context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.closeFile()
}

// openFile also corrects what an earlier run left: a partial last line, and files that others can read.
func (w *writer) openFile() error {
	if w.file != nil {
		return nil
	}
	directoryMode, _ := strconv.ParseUint(cmp.Or(w.config.DirectoryPermissions, "0700"), 8, 32) // the configuration is validated
	if err := os.MkdirAll(filepath.Dir(w.config.Path), os.FileMode(directoryMode)); err != nil {
		return err
	}
	if err := jsonlines.RepairLastLine(w.config.Path); err != nil {
		return err
	}
	w.storedBytes = 0
	for _, stored := range listFiles(w.config.Path) {
		w.storedBytes += stored.sizeBytes
		_ = os.Chmod(stored.path, fileMode) // fails for a file of another user, which can still be appended to
	}
	rotation := w.config.Rotation
	w.file = &timberjack.Logger{
		Filename: w.config.Path, FileMode: fileMode, Compression: "none",
		MaxSize: rotation.MaxMegabytes, MaxAge: rotation.MaxDays, MaxBackups: rotation.MaxBackups, LocalTime: rotation.LocalTime,
	}
	return nil
}

func (w *writer) closeFile() error {
	if w.file == nil {
		return nil
	}
	err := w.file.Close()
	w.file = nil
	return err
}

func (w *writer) writeLine(line []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.openFile(); err != nil {
		return err
	}
	hasSpace, err := w.reclaimSpace(int64(len(line)))
	if err != nil {
		return err
	}
	if !hasSpace {
		// An error would keep the batch in the journal, whose files could then never be deleted to free the disk.
		w.logger.Error("The disk is full; omitting a batch from the local file", zap.String("path", w.config.Path))
		return nil
	}
	w.storedBytes += int64(len(line))
	if _, err := w.file.Write(line); err != nil {
		return errors.Join(err, w.closeFile(), jsonlines.RepairLastLine(w.config.Path))
	}
	return nil
}
