// Package activity stores, for each server name, when an event was last recorded and last delivered.
// Each time is the modification time of a file whose content is the name, so processes need no lock.
package activity

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	directoryName   = "activity"
	recordedSuffix  = ".recorded"
	deliveredSuffix = ".delivered"
	// flushDelay is the time from an update to its write.
	flushDelay = time.Second
	// maxMarkers limits the files that one Tracker writes, because a server can report any number of names.
	maxMarkers = 512
)

// Server is the activity of one server name. A time is zero if there has been no such event.
type Server struct {
	// Name may come from the server, so it can contain control characters.
	Name                        string
	LastRecorded, LastDelivered time.Time
}

// ListServers returns the activity of every server, ordered by name.
func ListServers() ([]Server, error) {
	directory, err := statedir.ResolvePath(directoryName)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(directory)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	servers := map[string]Server{}
	for _, entry := range entries {
		name, updatedAt, ok := readMarker(directory, entry)
		if !ok {
			continue
		}
		server := servers[name]
		server.Name = name
		if strings.HasSuffix(entry.Name(), recordedSuffix) {
			server.LastRecorded = updatedAt
		} else {
			server.LastDelivered = updatedAt
		}
		servers[name] = server
	}
	return slices.SortedFunc(maps.Values(servers), func(a, b Server) int { return strings.Compare(a.Name, b.Name) }), nil
}

// readMarker returns false for an unreadable file, and for one whose content does not match its name.
func readMarker(directory string, entry os.DirEntry) (serverName string, updatedAt time.Time, ok bool) {
	suffix := filepath.Ext(entry.Name())
	if suffix != recordedSuffix && suffix != deliveredSuffix {
		return "", time.Time{}, false
	}
	content, readErr := os.ReadFile(filepath.Join(directory, entry.Name()))
	info, statErr := entry.Info()
	if readErr != nil || statErr != nil {
		return "", time.Time{}, false
	}
	serverName = string(content)
	return serverName, info.ModTime(), entry.Name() == formatFileName(serverName, suffix)
}

func formatFileName(serverName, suffix string) string {
	digest := sha256.Sum256([]byte(serverName))
	return hex.EncodeToString(digest[:8]) + suffix
}

// marker identifies the file of one server and one kind of activity.
type marker struct{ serverName, suffix string }

// Tracker collects updates in memory and writes them in the background. It ignores write errors,
// which the spool in the same directory reports. The zero value is ready for concurrent use.
type Tracker struct {
	// flushMu is held during Flush, so that a call returns only after earlier updates are written.
	flushMu sync.Mutex

	mu sync.Mutex
	// updateTimes holds the unwritten time of each marker, which is zero once it is written.
	updateTimes map[marker]time.Time
	// flushTimer is nil if every update is written.
	flushTimer *time.Timer
}

// MarkRecorded notes that an event of serverName was recorded now.
func (t *Tracker) MarkRecorded(serverName string) { t.updateMarker(marker{serverName, recordedSuffix}) }

// MarkDelivered notes that the collector accepted an event of serverName now.
func (t *Tracker) MarkDelivered(serverName string) {
	t.updateMarker(marker{serverName, deliveredSuffix})
}

func (t *Tracker) updateMarker(key marker) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, isKnown := t.updateTimes[key]
	isOverLimit := !isKnown && len(t.updateTimes) >= maxMarkers
	if key.serverName == "" || isOverLimit {
		return
	}
	if t.updateTimes == nil {
		t.updateTimes = map[marker]time.Time{}
	}
	t.updateTimes[key] = time.Now()
	if t.flushTimer == nil {
		t.flushTimer = time.AfterFunc(flushDelay, t.Flush)
	}
}

// Flush writes the pending updates.
func (t *Tracker) Flush() {
	t.flushMu.Lock()
	defer t.flushMu.Unlock()
	for key, updatedAt := range t.takeUpdates() {
		_ = writeMarker(key, updatedAt)
	}
}

func (t *Tracker) takeUpdates() map[marker]time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.flushTimer != nil {
		t.flushTimer.Stop()
		t.flushTimer = nil
	}
	updates := map[marker]time.Time{}
	for key, updatedAt := range t.updateTimes {
		if !updatedAt.IsZero() {
			updates[key] = updatedAt
			t.updateTimes[key] = time.Time{}
		}
	}
	return updates
}

func writeMarker(key marker, updatedAt time.Time) error {
	directory, err := statedir.CreateDirectory(directoryName)
	if err != nil {
		return err
	}
	serverName := redact.GetBuiltin().MaskText(key.serverName)
	path := filepath.Join(directory, formatFileName(serverName, key.suffix))
	content, _ := os.ReadFile(path)
	if string(content) != serverName {
		if err := os.WriteFile(path, []byte(serverName), 0o600); err != nil {
			return err
		}
	}
	return os.Chtimes(path, updatedAt, updatedAt)
}
