// Package fingerprint remembers secrets as keyed fingerprints, and finds them in later text.
//
// A secret is located by a keyed hash of eight of its bytes, the anchor, and confirmed by its HMAC-SHA256, the
// fingerprint. Processes that have the same state directory share the key and the entries.
package fingerprint

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	// MaxSecrets is the number of secrets above which the least recently seen is forgotten.
	MaxSecrets = 10_000
	// MaxAge is the time for which a secret is remembered after it was last seen.
	MaxAge = 24 * time.Hour

	// refreshAge is the age at which an entry is rewritten if its secret is seen again.
	refreshAge = time.Hour
	// maintenanceInterval is the minimum time between two checks for expired entries and deleted files.
	maintenanceInterval = 10 * time.Second
	directoryName       = "fingerprints"
)

// Store holds the remembered secrets. It is safe for concurrent use. If its directory is unusable, it works in memory.
type Store struct {
	index     *index
	directory string
	key       rootKey

	mu sync.Mutex
	// log is nil if the key could not be loaded or stored.
	log *sharedLog
	// logErr is the reason why log is unusable until the next maintenance, or nil.
	logErr          error
	nextMaintenance time.Time
}

var (
	storesMu sync.Mutex
	// stores is keyed by directory. It is never cleared, so that a reload keeps the secrets of a Store that works in memory.
	stores = map[string]*Store{}
)

// GetStore returns this process's Store for the state directory.
func GetStore() *Store {
	directory, err := statedir.ResolvePath(directoryName)
	storesMu.Lock()
	defer storesMu.Unlock()
	if stores[directory] == nil && err != nil {
		stores[directory] = &Store{index: newIndex(generateKey()), logErr: err}
	}
	if stores[directory] == nil {
		stores[directory] = OpenStore(directory)
	}
	return stores[directory]
}

// OpenStore returns a new Store that shares its secrets with the other users of directory.
func OpenStore(directory string) *Store {
	key, err := loadOrCreateKey(directory, generateKey())
	s := &Store{index: newIndex(key), directory: directory, key: key, logErr: err}
	if err == nil {
		s.log, s.logErr = openSharedLog(directory, key, s.importEntry)
	}
	s.Refresh()
	return s
}

func (s *Store) importEntry(e entry) {
	now := time.Now()
	e.seenAt = min(e.seenAt, now.Unix()) // the clock may have been set back
	if e.seenAt >= getExpiryCutoff(now).Unix() {
		s.index.addEntry(e)
	}
}

func getExpiryCutoff(now time.Time) time.Time { return now.Add(-MaxAge - refreshAge) }

// Refresh loads the secrets that other processes have remembered. Call it after receiving an event and before masking it.
func (s *Store) Refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.logErr == nil {
		s.logErr = s.log.readEntries()
	}
	if time.Until(s.nextMaintenance) > 0 { // reads one clock, and time.Now two
		return
	}
	now := time.Now()
	s.nextMaintenance = now.Add(maintenanceInterval)
	s.index.removeExpired(getExpiryCutoff(now).Unix())
	if s.log != nil {
		s.logErr = s.maintainLog(now)
	}
}

// maintainLog restores deleted files, recovers from an earlier error and deletes expired segments.
func (s *Store) maintainLog(now time.Time) error {
	key, err := loadOrCreateKey(s.directory, s.key)
	if err != nil {
		return err
	}
	if key != s.key {
		return errors.New("the key in " + s.directory + " was replaced; restart this process")
	}
	if s.logErr != nil {
		s.log.close()
		s.log, err = openSharedLog(s.directory, s.key, s.importEntry)
	}
	if err == nil {
		err = s.log.repairPosition()
	}
	if err != nil {
		return err
	}
	return s.log.removeExpired(getExpiryCutoff(now))
}

// addEntries returns an error if entries are remembered in this process only.
func (s *Store) addEntries(entries []entry) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.logErr
	if err == nil {
		err = s.log.appendEntries(entries)
	}
	for _, e := range entries {
		if !s.index.isFresh(e.entryKey, e.seenAt) {
			s.index.addEntry(e)
		}
	}
	if err != nil {
		return fmt.Errorf("remembering secrets in this process only: %w", err)
	}
	return nil
}
