// Package store keeps redacted MCP events in an SQLite file, and answers the queries of the web UI.
//
// No query scans all events. Statistics come from rollups, sessions from a table of their own, and searches from FTS5
// tables that also index the filters. The writer keeps no state between transactions.
package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// FileName is the name of the database in the store's directory.
const FileName = "events.db"

// Store is the database of one directory. It is safe for concurrent use.
type Store struct {
	path string
	// referenceCount is guarded by registry.mu.
	referenceCount int

	// mu is held for reading during each transaction, and for writing to replace database.
	mu sync.RWMutex
	// database is nil until the first transaction, and after a failure to open it.
	database *database
	// onDamage is guarded by mu.
	onDamage func(cause error, damagedPath string)
}

// registry gives the writer and the readers of a file one Store, so that a damaged file is closed by all of them
// before it is moved.
var registry = struct {
	mu     sync.Mutex
	stores map[string]*Store
}{stores: map[string]*Store{}}

// Acquire returns the Store in directory, or in the state directory's "store" if directory is empty. It opens no file:
// each transaction does that if necessary, so a Store recovers when its directory becomes usable. Call Release once.
func Acquire(directory string) (*Store, error) {
	path, err := statedir.ResolvePath("store", FileName)
	if directory != "" {
		path, err = filepath.Abs(filepath.Join(directory, FileName))
	}
	if err != nil {
		return nil, err
	}
	registry.mu.Lock()
	defer registry.mu.Unlock()
	if registry.stores[path] == nil {
		registry.stores[path] = &Store{path: path}
	}
	store := registry.stores[path]
	store.referenceCount++
	return store, nil
}

// Release closes the database if no other caller of Acquire holds it.
func (s *Store) Release() error {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	s.referenceCount--
	if s.referenceCount > 0 {
		return nil
	}
	delete(registry.stores, s.path)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeDatabase()
}

// GetPath returns the path of the database.
func (s *Store) GetPath() string { return s.path }

// SetDamageHandler sets the function that is called after a damaged database was moved to damagedPath.
func (s *Store) SetDamageHandler(onDamage func(cause error, damagedPath string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onDamage = onDamage
}

func (s *Store) closeDatabase() error {
	if s.database == nil {
		return nil
	}
	err := s.database.close()
	s.database = nil
	return err
}

// useDatabase calls operation with the open database. If the file is damaged, it is moved aside and operation is
// called again with an empty database.
func (s *Store) useDatabase(operation func(*database) error) error {
	used, err := s.tryOperation(operation)
	if isDamageError(err) {
		if err = s.discardDatabase(used, err); err == nil {
			_, err = s.tryOperation(operation)
		}
	}
	if err != nil {
		return fmt.Errorf("store %s: %w", s.path, err)
	}
	return nil
}

// tryOperation returns the database that operation used, which is nil if it could not be opened.
func (s *Store) tryOperation(operation func(*database) error) (*database, error) {
	s.mu.RLock()
	if s.database != nil && s.database.isAtPath(s.path) {
		defer s.mu.RUnlock()
		return s.database, operation(s.database)
	}
	s.mu.RUnlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.database == nil || !s.database.isAtPath(s.path) {
		_ = s.closeDatabase() // its file was deleted or replaced
		opened, err := openDatabase(s.path)
		if err != nil {
			return nil, err
		}
		s.database = opened
	}
	return s.database, operation(s.database)
}

// discardDatabase moves the file of damaged aside, unless a concurrent transaction has replaced it already.
func (s *Store) discardDatabase(damaged *database, cause error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.database != damaged {
		return nil
	}
	_ = s.closeDatabase() // closing a damaged database may fail
	damagedPath, err := moveAside(s.path)
	if err != nil {
		return errors.Join(cause, err)
	}
	if s.onDamage != nil && damagedPath != "" {
		s.onDamage(cause, damagedPath)
	}
	return nil
}

// read returns the result of query, which runs on one snapshot of the database.
func read[Result any](ctx context.Context, s *Store, query func(*transaction) Result) (result Result, err error) {
	err = s.useDatabase(func(d *database) error {
		return runTransaction(ctx, d.readers, func(t *transaction) { result = query(t) })
	})
	return result, err
}

// write calls update in a transaction, which is on disk when write returns nil.
func (s *Store) write(ctx context.Context, update func(*transaction)) error {
	return s.useDatabase(func(d *database) error { return runTransaction(ctx, d.writer, update) })
}
