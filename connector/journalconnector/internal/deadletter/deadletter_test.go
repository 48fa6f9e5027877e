package deadletter

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
)

const document = `{"resourceLogs":[{"resource":{},"scopeLogs":[{"scope":{},"logRecords":[{"body":{"stringValue":"piña"}}]}]}]}`

func parseDocument(t *testing.T) otlpwire.Payload {
	payload, err := otlpwire.Logs.ParseJSON([]byte(document))
	require.NoError(t, err)
	return payload
}

func replay(t *testing.T, file *File) (stored []otlpwire.Payload, result ReplayResult) {
	require.NoError(t, os.WriteFile(file.getMarkerPath(), nil, 0o600))
	require.True(t, file.IsReplayRequested())
	result, err := file.Replay(func(payloads []otlpwire.Payload) error {
		stored = payloads
		return nil
	})
	require.NoError(t, err)
	assert.False(t, file.IsReplayRequested())
	return stored, result
}

func TestTornLineCostsNoOtherLine(t *testing.T) {
	file := New(t.TempDir(), otlpwire.Logs, 1<<20)
	require.NoError(t, os.WriteFile(file.GetPath(), []byte(document+"\n"+document[:40]), 0o600))
	require.NoError(t, file.Append(parseDocument(t)))
	assert.EqualValues(t, 3, file.Count())

	_, result := replay(t, file)
	assert.Equal(t, ReplayResult{ItemCount: 2, InvalidLineCount: 1}, result)
	remaining, err := os.ReadFile(file.GetPath())
	require.NoError(t, err)
	assert.Equal(t, document[:40]+"\n", string(remaining))
}

func TestReplayOfEditedFile(t *testing.T) {
	for name, content := range map[string]string{
		"byte order mark and CRLF": "\uFEFF" + document + "\r\n\r\n" + document,
		"indented":                 strings.ReplaceAll(document+document, "{", "{\n  "),
	} {
		file := New(t.TempDir(), otlpwire.Logs, 1<<20)
		require.NoError(t, os.WriteFile(file.GetPath(), []byte(content), 0o600))
		stored, _ := replay(t, file)
		assert.Equal(t, []otlpwire.Payload{parseDocument(t), parseDocument(t)}, stored, name)
		assert.NoFileExists(t, file.GetPath(), name)
	}
}

func TestFailedReplayKeepsFile(t *testing.T) {
	file := New(t.TempDir(), otlpwire.Logs, 1)
	require.NoError(t, file.Append(parseDocument(t)))
	require.ErrorIs(t, file.Append(parseDocument(t)), ErrFull)
	_, err := file.Replay(func([]otlpwire.Payload) error { return os.ErrPermission })
	require.ErrorIs(t, err, os.ErrPermission)
	assert.EqualValues(t, 1, file.Count())
}
