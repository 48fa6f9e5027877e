package deadletter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	// invalidSuffix is appended to the name of a replay file that has invalid content. Such files are ignored.
	invalidSuffix = ".invalid"
	// minReplayFileAge is the time without modification after which a file is considered completely written.
	minReplayFileAge   = time.Second
	maxReplayFileBytes = 2 * maxFileBytes
	jsonWhiteSpace     = " \t\r\n"
)

// GetReplayDirectory returns the directory into which an operator moves the files to send again.
func (s *Store) GetReplayDirectory() string { return filepath.Join(s.directory, "replay") }

// CreateReplayDirectory creates the replay directory if the Store's directory exists, because that may hold
// dead letters of an earlier run. Append creates it in any case.
func (s *Store) CreateReplayDirectory() {
	if s.directoryErr == nil {
		_ = os.Mkdir(s.GetReplayDirectory(), 0o700)
	}
}

// ListReplayFiles returns the paths of the files that are ready for ReplayFile.
func (s *Store) ListReplayFiles() (paths []string) {
	if s.directoryErr != nil {
		return nil
	}
	entries, _ := os.ReadDir(s.GetReplayDirectory()) // the directory may not exist
	for _, entry := range entries {
		isIgnored := strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), invalidSuffix)
		info, err := entry.Info()
		if err != nil || isIgnored || !info.Mode().IsRegular() {
			continue
		}
		if time.Since(info.ModTime()).Abs() >= minReplayFileAge {
			paths = append(paths, filepath.Join(s.GetReplayDirectory(), entry.Name()))
		}
	}
	return paths
}

// ReplayFile passes the valid events in the file at path to enqueue, and then deletes the file, or renames
// it if it also has invalid content. If enqueue fails, the file is unchanged.
func ReplayFile(path string, enqueue func([]*event.Event) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() > maxReplayFileBytes {
		return markInvalid(path, fmt.Errorf("a replay file must have at most %d bytes, got %d; split it", maxReplayFileBytes, info.Size()))
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	events, decodeErr := decodeEvents(textenc.Decode(string(content)))
	if err := enqueue(events); err != nil {
		return err
	}
	if decodeErr != nil {
		return markInvalid(path, fmt.Errorf("%w; the %d valid events are queued", decodeErr, len(events)))
	}
	return os.Remove(path)
}

func markInvalid(path string, cause error) error {
	// The timestamp prevents overwriting an earlier invalid file of the same name.
	invalidPath := fmt.Sprintf("%s.%d%s", path, time.Now().UnixMilli(), invalidSuffix)
	if err := os.Rename(path, invalidPath); err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%w; the file is renamed to %s", cause, invalidPath)
}

// decodeEvents decodes a sequence of JSON objects. After an invalid value it resumes at the next line, and
// err describes the first such value.
func decodeEvents(text string) (events []*event.Event, err error) {
	for remaining := strings.TrimLeft(text, jsonWhiteSpace); remaining != ""; remaining = strings.TrimLeft(remaining, jsonWhiteSpace) {
		value, endOffset, parseErr := rawjson.ParseAt(remaining, 0)
		if parseErr == nil && value.Get("project_id").Str() != "" {
			events = append(events, event.Decode(rawjson.Value(strings.ToValidUTF8(string(value), "\uFFFD"))))
			remaining = remaining[endOffset:]
			continue
		}
		if err == nil {
			lineNumber := 1 + strings.Count(text[:len(text)-len(remaining)], "\n")
			err = fmt.Errorf("line %d must be a JSON object with a project_id", lineNumber)
		}
		_, remaining, _ = strings.Cut(remaining, "\n")
	}
	return events, err
}
