// Package journaltest simulates disk failures below a journal.
package journaltest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// Disk wraps real files and tracks what is durable. The zero Disk is ready to use.
type Disk struct {
	mu sync.Mutex
	// createdFiles holds the state of each file that OpenFile created, by path.
	createdFiles map[string]*fileState
	writeErr     error
	syncErr      error
	syncCount    int
}

type fileState struct {
	syncedBytes int64
	// isNameSynced is true after an fsync of the file's directory.
	isNameSynced bool
}

// OpenFile is a value for journal.Options.OpenFile.
func (d *Disk) OpenFile(path string, flag int) (journal.File, error) {
	file, err := journal.OpenFile(path, flag)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if flag&os.O_CREATE != 0 {
		if d.createdFiles == nil {
			d.createdFiles = map[string]*fileState{}
		}
		d.createdFiles[path] = &fileState{}
	}
	return &trackedFile{File: file, disk: d, path: path}, nil
}

// SetErrors makes every later write return writeErr, and every fsync syncErr. A nil error restores the operation.
func (d *Disk) SetErrors(writeErr, syncErr error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.writeErr = writeErr
	d.syncErr = syncErr
}

// CountSyncs returns the number of successful fsync calls on segment files.
func (d *Disk) CountSyncs() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.syncCount
}

// CutPower discards the appends and the new files that are not synced, and fails every later write and
// fsync. Close the journal afterwards, and open it again with a new Disk.
func (d *Disk) CutPower() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.writeErr = syscall.EIO
	d.syncErr = syscall.EIO
	for path, state := range d.createdFiles {
		err := os.Truncate(path, state.syncedBytes)
		if !state.isNameSynced {
			err = os.Remove(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

type trackedFile struct {
	journal.File
	disk *Disk
	path string
}

func (f *trackedFile) WriteAt(data []byte, offset int64) (int, error) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	if f.disk.writeErr != nil {
		return 0, f.disk.writeErr
	}
	return f.File.WriteAt(data, offset)
}

func (f *trackedFile) Truncate(size int64) error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	if f.disk.writeErr != nil {
		return f.disk.writeErr
	}
	return f.File.Truncate(size)
}

func (f *trackedFile) Sync() error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	if f.disk.syncErr != nil {
		return f.disk.syncErr
	}
	for path, state := range f.disk.createdFiles {
		if filepath.Dir(path) == filepath.Clean(f.path) {
			state.isNameSynced = true
		}
	}
	state := f.disk.createdFiles[f.path]
	if state == nil {
		return nil
	}
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	state.syncedBytes = info.Size()
	f.disk.syncCount++
	return nil
}
