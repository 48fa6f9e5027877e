// Package deadletter stores undeliverable events in JSON Lines files, and reads such files for replay.
package deadletter

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/jsonlines"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	// maxFileBytes keeps each file within the ingest API's limit for one request.
	maxFileBytes = 16 << 20
	maxFileCount = 8
)

// ErrFull means that all maxFileCount files exist and the active one has reached maxFileBytes.
var ErrFull = fmt.Errorf("all %d dead-letter files are full; replay or delete them", maxFileCount)

// Store appends to dead-letter.jsonl, and rotates it to dead-letter.N.jsonl. It never overwrites a file.
// It is safe for concurrent use.
type Store struct {
	// directory is created by the first Append. It is invalid if directoryErr is not nil.
	directory    string
	directoryErr error
	maxFileBytes int64

	mu sync.Mutex
	// lineCounts caches the result of countLines for each file index.
	lineCounts [maxFileCount]lineCount
}

// lineCount is valid while its file has the same size and modification time.
type lineCount struct {
	sizeBytes    int64
	modifiedTime time.Time
	count        int64
}

// NewStore returns the Store in a directory below the state directory. If there is no state directory,
// which a queue in memory does not need, the Store is empty and Append fails.
func NewStore(elements ...string) *Store {
	directory, err := statedir.ResolvePath(elements...)
	return &Store{directory: directory, directoryErr: err, maxFileBytes: maxFileBytes}
}

// GetPath returns the path of the active file.
func (s *Store) GetPath() string { return s.getFilePath(0) }

func (s *Store) getFilePath(index int) string {
	if index == 0 {
		return filepath.Join(s.directory, "dead-letter.jsonl")
	}
	return filepath.Join(s.directory, fmt.Sprintf("dead-letter.%d.jsonl", index))
}

// Append stores e durably, in the form that the ingest API accepts. It sets e.Hints.DeadLetterReason.
func (s *Store) Append(e *event.Event, reason string) error {
	if s.directoryErr != nil {
		return s.directoryErr
	}
	e.Hints.DeadLetterReason = time.Now().UTC().Format(time.RFC3339Nano) + " " + reason
	line := string(e.Encode().Compact()) + "\n"
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.prepareActiveFile(int64(len(line)))
	if err == nil {
		err = appendLine(s.GetPath(), line)
	}
	if err != nil && !errors.Is(err, ErrFull) {
		return statedir.WrapWriteError(err)
	}
	return err
}

// prepareActiveFile makes the active file ready for lineBytes more bytes.
func (s *Store) prepareActiveFile(lineBytes int64) error {
	if err := os.MkdirAll(s.GetReplayDirectory(), 0o700); err != nil {
		return err
	}
	if err := jsonlines.RepairLastLine(s.GetPath()); err != nil {
		return err
	}
	info, err := os.Stat(s.GetPath())
	if err != nil || info.Size()+lineBytes <= s.maxFileBytes {
		return nil // appendLine creates the file or reports the error
	}
	for index := 1; index < maxFileCount; index++ {
		if _, err := os.Lstat(s.getFilePath(index)); errors.Is(err, fs.ErrNotExist) {
			return os.Rename(s.GetPath(), s.getFilePath(index))
		}
	}
	return ErrFull
}

// appendLine writes and syncs line. On failure it restores the previous file size.
func appendLine(path, line string) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	if err == nil {
		err = file.Sync()
	}
	if err == nil && info.Size() == 0 {
		err = journal.SyncDirectory(filepath.Dir(path))
	}
	if err != nil {
		_ = os.Truncate(path, info.Size()) // on failure, the next Append repairs the last line
	}
	return err
}

// CountEvents returns the number of events in all files.
func (s *Store) CountEvents() (total int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for index := 0; index < maxFileCount && s.directoryErr == nil; index++ {
		total += s.countLines(index)
	}
	return total
}

func (s *Store) countLines(index int) int64 {
	info, err := os.Stat(s.getFilePath(index))
	if err != nil {
		return 0
	}
	cached := &s.lineCounts[index]
	if cached.sizeBytes != info.Size() || !cached.modifiedTime.Equal(info.ModTime()) {
		content, _ := os.ReadFile(s.getFilePath(index)) // an unreadable file counts as empty
		*cached = lineCount{sizeBytes: info.Size(), modifiedTime: info.ModTime(), count: int64(bytes.Count(content, []byte{'\n'}))}
	}
	return cached.count
}
