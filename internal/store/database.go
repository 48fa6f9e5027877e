package store

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// schemaVersion is the user_version that schema.sql sets.
	schemaVersion = 1
	// maxSchemaVersion separates the versions of future releases from damage to the header.
	maxSchemaVersion = 200
	maxReaders       = 4

	// To build an automatic index for a join, SQLite would scan all events.
	commonOptions = "_busy_timeout=5000&_pragma=automatic_index(OFF)&_pragma=temp_store(MEMORY)"
	// Pages of 16 KiB waste less space on rows of a few kilobytes than the default 4 KiB.
	writerOptions = commonOptions + "&_txlock=immediate&_pragma=page_size(16384)&_pragma=synchronous(FULL)" +
		"&_pragma=cache_size(-8192)&_pragma=wal_autocheckpoint(256)&_pragma=journal_size_limit(8388608)"
	readerOptions = commonOptions + "&_query_only=1&_pragma=cache_size(-4096)"
)

//go:embed schema.sql
var schema string

// errDamaged marks content that SQLite can read but that this package did not write.
var errDamaged = errors.New("the database content is damaged")

// database is the open connections to one file.
type database struct {
	file            fs.FileInfo
	writer, readers *sql.DB
}

func openDatabase(path string) (*database, error) {
	file, err := createPrivateFile(path)
	if err != nil {
		return nil, err
	}
	d := &database{file: file, writer: openPool(path, writerOptions, 1), readers: openPool(path, readerOptions, maxReaders)}
	if err := d.initializeSchema(); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// createPrivateFile makes path exist with mode 0600, which SQLite copies to the write-ahead log.
func createPrivateFile(path string) (fs.FileInfo, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_ = file.Chmod(0o600) // some file systems have no modes
	return file.Stat()
}

func openPool(path, options string, connectionCount int) *sql.DB {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	pool, _ := sql.Open("sqlite", uri.String()) // fails only for an unknown driver
	pool.SetMaxOpenConns(connectionCount)
	pool.SetMaxIdleConns(connectionCount)
	return pool
}

// initializeSchema creates the schema in an empty file, and checks it in any other.
func (d *database) initializeSchema() error {
	var version, tableCount, counterTableCount int
	err := d.writer.QueryRow(`SELECT (SELECT user_version FROM pragma_user_version), count(*), count(*) FILTER (WHERE name = 'counters')
		FROM sqlite_schema`).Scan(&version, &tableCount, &counterTableCount)
	switch {
	case getPrimaryCode(err) == sqlite3.SQLITE_ERROR: // such as a header with an unknown format
		return fmt.Errorf("%w: %w", errDamaged, err)
	case err != nil:
		return err
	case tableCount == 0:
		return d.createSchema()
	case version > schemaVersion && version <= maxSchemaVersion:
		return fmt.Errorf("the schema version is %d, but this build reads version %d; upgrade the collector, or move the file away", version, schemaVersion)
	case version != schemaVersion || counterTableCount == 0:
		return fmt.Errorf("%w: it does not have the schema of a store", errDamaged)
	}
	return nil
}

func (d *database) createSchema() error {
	if _, err := d.writer.Exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return runTransaction(context.Background(), d.writer, func(t *transaction) {
		if t.queryInt("SELECT count(*) FROM sqlite_schema") == 0 { // another process may have been first
			t.exec(schema)
		}
	})
}

func (d *database) isAtPath(path string) bool {
	current, err := os.Stat(path)
	return err == nil && os.SameFile(d.file, current)
}

func (d *database) close() error { return errors.Join(d.readers.Close(), d.writer.Close()) }

// getPrimaryCode returns the result code of an SQLite error without its extension, and 0 for any other err.
func getPrimaryCode(err error) int {
	sqliteError, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return 0
	}
	return sqliteError.Code() & 0xff
}

func isDamageError(err error) bool {
	code := getPrimaryCode(err)
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, errDamaged)
}

// moveAside renames the database and its side files, replacing those of an earlier call so that damaged files cannot
// fill the disk. damagedPath is empty if path does not exist.
func moveAside(path string) (damagedPath string, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	damagedPath = path + ".corrupt"
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Remove(damagedPath + suffix) // usually absent
		if err := os.Rename(path+suffix, damagedPath+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return damagedPath, nil
}
