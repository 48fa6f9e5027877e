package store

import (
	"bytes"
	"database/sql"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// createClosedStore returns the path of a database with 500 events that no Store has open.
func createClosedStore(t *testing.T) string {
	s := requireResult(Acquire(t.TempDir()))(t)
	var events []*event.Event
	for n := range 500 {
		events = append(events, newCall(n, strings.Repeat("pears ", 100)))
	}
	writeEvents(t, s, events...)
	require.NoError(t, s.Release())
	return s.GetPath()
}

func executeSQL(t *testing.T, path, statement string) {
	db := requireResult(sql.Open("sqlite", path))(t)
	defer db.Close()
	requireResult(db.Exec(statement))(t)
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix file modes")
	}
	directory := filepath.Join(t.TempDir(), "a store?#%20 é")
	writeEvents(t, acquireStore(t, directory), newCall(1, "pears"))
	assert.Equal(t, os.FileMode(0o700), requireResult(os.Stat(directory))(t).Mode().Perm())
	entries := requireResult(os.ReadDir(directory))(t)
	require.Len(t, entries, 3)
	for _, entry := range entries {
		assert.Equal(t, os.FileMode(0o600), requireResult(entry.Info())(t).Mode().Perm(), entry.Name())
	}
}

func TestRepeatedDeliveryAfterReopening(t *testing.T) {
	s := acquireStore(t, filepath.Dir(createClosedStore(t)))
	otherProject := newCall(1, "")
	otherProject.ProjectID = "proj_2"
	writeEvents(t, s, newCall(1, ""), newCall(500, ""), newCall(500, ""), otherProject)
	assert.EqualValues(t, 502, requireResult(s.GetOverview(t.Context(), AllTime))(t).Total.Calls)
	assert.EqualValues(t, 502, listSessions(t, s)[0].EventCount)
}

func TestDamagedFileIsMovedAside(t *testing.T) {
	const pageBytes = 16384
	original := requireResult(os.ReadFile(createClosedStore(t)))(t)
	overwrite := func(start, end int) []byte {
		content := bytes.Clone(original)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content[start:end])
		return content
	}
	otherDatabase := filepath.Join(t.TempDir(), "other.db")
	executeSQL(t, otherDatabase, "CREATE TABLE events (id)")
	for name, content := range map[string][]byte{
		"text":           []byte(strings.Repeat("not a database\n", 100)),
		"header":         overwrite(0, 100),
		"header fields":  overwrite(40, 100),
		"schema":         overwrite(100, pageBytes),
		"tables":         overwrite(2*pageBytes, len(original)),
		"truncated":      original[:len(original)/2],
		"other database": requireResult(os.ReadFile(otherDatabase))(t),
	} {
		t.Run(name, func(t *testing.T) {
			s := acquireStore(t, t.TempDir())
			require.NoError(t, os.WriteFile(s.GetPath(), content, 0o600))
			var damagedPaths []string
			s.SetDamageHandler(func(_ error, path string) { damagedPaths = append(damagedPaths, path) })
			writeEvents(t, s, newCall(1000, "plums"))
			assert.Equal(t, []string{"evt_1000"}, searchIDs(t, s, ""))
			require.Equal(t, []string{s.GetPath() + ".corrupt"}, damagedPaths)
			assert.Len(t, requireResult(os.ReadFile(damagedPaths[0]))(t), len(content))
		})
	}
}

func TestReaderDetectsDamage(t *testing.T) {
	path := createClosedStore(t)
	executeSQL(t, path, "UPDATE rollups SET entries = x'7f'")
	s := acquireStore(t, filepath.Dir(path))
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			overview, err := s.GetOverview(t.Context(), AllTime)
			assert.NoError(t, err)
			assert.Zero(t, overview.Total.Calls)
		})
	}
	readers.Wait()
	assert.Greater(t, requireResult(os.Stat(path+".corrupt"))(t).Size(), int64(500*600), "a second reader replaced the damaged file")
}

func TestNewerSchemaIsKept(t *testing.T) {
	path := createClosedStore(t)
	executeSQL(t, path, "PRAGMA user_version = 2")
	err := acquireStore(t, filepath.Dir(path)).Write(t.Context(), newBatch(newCall(1, "")), wideLimits)
	assert.ErrorContains(t, err, "the schema version is 2, but this build reads version 1")
	assert.NoFileExists(t, path+".corrupt")
}

func TestRecoveryFromUnusableDirectory(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "store")
	require.NoError(t, os.WriteFile(directory, nil, 0o600))
	s := acquireStore(t, directory)
	require.ErrorContains(t, s.Write(t.Context(), newBatch(newCall(1, "")), wideLimits), directory)
	require.NoError(t, os.Remove(directory))
	writeEvents(t, s, newCall(1, ""))
	if runtime.GOOS != "windows" {
		require.NoError(t, os.RemoveAll(directory))
		writeEvents(t, s, newCall(2, ""))
		assert.Equal(t, []string{"evt_2"}, searchIDs(t, s, ""))
	}
	assert.FileExists(t, s.GetPath())
}

func TestViews(t *testing.T) {
	call := newFailedCall(2, "no file 7")
	call.Parameters = `{"request":{"params":{"name":"read","arguments":{"path":"a"}}}}`
	s := createStore(t, newListing(1, `{"name":"read"}`), call)
	finding := Finding{ID: "f", Rule: "MCPG001", Severity: "error", Time: NewTime(call.Time), SpanID: uint64(call.Time.Unix())}
	require.NoError(t, s.Write(t.Context(), Batch{Findings: []Finding{finding}}, wideLimits))
	db := requireResult(sql.Open("sqlite", s.GetPath()))(t)
	defer db.Close()
	for query, expected := range map[string]string{ //nolint:gosec // token_count is no credential
		`SELECT concat_ws(' ', time, session, tool, duration_ms, cause, arguments ->> 'path') FROM tool_calls`: "2026-03-01T00:00:02.000Z ses_1 read 10.0 no file … a",
		`SELECT group_concat(event ->> 'id') FROM events`:                                                      "evt_1,evt_2",
		`SELECT concat_ws(' ', id, servers, call_count, error_count, finding_count) FROM sessions`:             `ses_1 ["files"] 1 1 1`,
		`SELECT concat_ws(' ', server, kind, name, token_count, definition) FROM definitions`:                  `files tool read 5 {"name":"read"}`,
		`SELECT concat_ws(' ', rule, severity, e.id) FROM findings JOIN events e USING (sequence)`:             "MCPG001 error evt_2",
	} {
		var actual string
		require.NoError(t, db.QueryRow(query).Scan(&actual), query)
		assert.Equal(t, expected, actual, query)
	}
}
