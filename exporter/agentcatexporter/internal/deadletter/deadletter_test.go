package deadletter

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

func newTestStore(t *testing.T) *Store {
	t.Setenv(statedir.Variable, t.TempDir())
	return NewStore()
}

func appendEvent(store *Store, index int) error {
	return store.Append(&event.Event{ID: strconv.Itoa(index), ProjectID: "project"}, "rejected")
}

func replayIDs(path string) (ids []string, err error) {
	err = ReplayFile(path, func(events []*event.Event) error {
		for _, e := range events {
			ids = append(ids, e.ID)
		}
		return nil
	})
	return ids, err
}

func TestFullStore(t *testing.T) {
	store := newTestStore(t)
	store.maxFileBytes = 500
	var expectedIDs []string
	for appendEvent(store, len(expectedIDs)) == nil {
		expectedIDs = append(expectedIDs, strconv.Itoa(len(expectedIDs)))
		require.EqualValues(t, len(expectedIDs), store.CountEvents())
	}
	require.ErrorIs(t, appendEvent(store, len(expectedIDs)), ErrFull)

	actualIDs, err := replayIDs(store.getFilePath(3))
	require.NoError(t, err)
	require.NoError(t, appendEvent(store, -1), "deleting any file frees space")
	for index := range maxFileCount {
		ids, err := replayIDs(store.getFilePath(index))
		require.NoError(t, err)
		actualIDs = append(actualIDs, ids...)
	}
	assert.ElementsMatch(t, append(expectedIDs, "-1"), actualIDs)
	assert.Zero(t, store.CountEvents())
}

func TestAppendAfterTornLine(t *testing.T) {
	store := newTestStore(t)
	require.NoError(t, os.WriteFile(store.GetPath(), []byte(`{"id":"1","project_id":"p"}`+"\n"+`{"id":"2","pro`), 0o600))
	require.NoError(t, appendEvent(store, 2))
	ids, err := replayIDs(store.GetPath())
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "2"}, ids)
}

func TestReplayFormats(t *testing.T) {
	const first, second = `{"id":"1","project_id":"p"}`, `{"id":"2","project_id":"p"}`
	for content, expectedError := range map[string]string{
		"\uFEFF" + first + "\r\n\r\n" + second:                                      "",
		strings.ReplaceAll(first+second, ",", ",\n  "):                              "",
		"\xff\xfe" + strings.Join(strings.Split(first+second, ""), "\x00") + "\x00": "",
		first + "\n" + first[:12] + "\n" + second:                                   "line 2 must be a JSON object",
		"{}\n" + first + "\n" + second:                                              "line 1 must be a JSON object with a project_id",
	} {
		path := filepath.Join(t.TempDir(), "dead-letter.jsonl")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		ids, err := replayIDs(path)
		assert.Equal(t, []string{"1", "2"}, ids)
		assert.NoFileExists(t, path)
		invalidPaths, _ := filepath.Glob(path + "*" + invalidSuffix)
		if expectedError == "" {
			assert.NoError(t, err)
			assert.Empty(t, invalidPaths)
		} else {
			assert.ErrorContains(t, err, expectedError)
			assert.Len(t, invalidPaths, 1)
		}
	}
}

func TestReplayDirectory(t *testing.T) {
	store := newTestStore(t)
	require.NoError(t, appendEvent(store, 1))
	path := filepath.Join(store.GetReplayDirectory(), "events")
	require.NoError(t, os.Rename(store.GetPath(), path))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	require.NoError(t, os.Link(path, path+invalidSuffix))
	require.Equal(t, []string{path}, store.ListReplayFiles())

	errQueueFull := errors.New("queue full")
	require.ErrorIs(t, ReplayFile(path, func([]*event.Event) error { return errQueueFull }), errQueueFull)
	assert.FileExists(t, path)
}

func FuzzDecodeEvents(f *testing.F) {
	f.Add(`{"project_id":"p"}[`)
	f.Add("\"\n\xff")
	f.Fuzz(func(t *testing.T, text string) {
		events, _ := decodeEvents(text)
		for _, e := range events {
			require.NotEmpty(t, e.Encode())
		}
	})
}
