package localfileexporter

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/exporter/exportertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/diskspace"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const backupName = "logs-2026-01-01T00-00-00.000-size.jsonl"

func newConfig(t *testing.T) *fileexporter.Config {
	directory := t.TempDir()
	t.Setenv(statedir.Variable, directory)
	config := NewFactory().CreateDefaultConfig().(*fileexporter.Config)
	config.Path = filepath.Join(directory, "logs.jsonl")
	config.Rotation = &fileexporter.Rotation{MaxMegabytes: 1}
	return config
}

// exportLogs runs an exporter that writes one batch for each body.
func exportLogs(t *testing.T, config *fileexporter.Config, bodies ...string) {
	factory := NewFactory()
	exporter, err := factory.CreateLogs(t.Context(), exportertest.NewNopSettings(factory.Type()), config)
	require.NoError(t, err)
	require.NoError(t, exporter.Start(t.Context(), componenttest.NewNopHost()))
	for _, body := range bodies {
		logs := plog.NewLogs()
		logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty().Body().SetStr(body)
		require.NoError(t, exporter.ConsumeLogs(t.Context(), logs))
	}
	require.NoError(t, exporter.Shutdown(t.Context()))
}

func TestFileModeAndTornLine(t *testing.T) {
	config := newConfig(t)
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(config.Path), backupName), []byte("{}\n"), 0o644)) //nolint:gosec // the mode of the first release
	require.NoError(t, os.WriteFile(config.Path, []byte("{}\n"+`{"resourceLogs":[`), 0o644))                      //nolint:gosec // the mode of the first release
	exportLogs(t, config, "short", strings.Repeat("a", 700_000), strings.Repeat("b", 700_000))

	files := listFiles(config.Path)
	require.Len(t, files, 3)
	recordCount := 0
	for _, stored := range files {
		info, err := os.Stat(stored.path)
		require.NoError(t, err)
		assert.EqualValues(t, fileMode, info.Mode().Perm(), stored.path)
		content, err := os.ReadFile(stored.path)
		require.NoError(t, err)
		for line := range bytes.Lines(content) {
			logs, err := new(plog.JSONUnmarshaler).UnmarshalLogs(line)
			require.NoError(t, err)
			recordCount += logs.LogRecordCount()
		}
	}
	assert.Equal(t, 3, recordCount)
}

func TestContribWriterForOtherSettings(t *testing.T) {
	for name, override := range map[string]func(*fileexporter.Config){
		"path":        func(config *fileexporter.Config) { config.Path = filepath.Join(t.TempDir(), "logs.jsonl") },
		"format":      func(config *fileexporter.Config) { config.FormatType = "proto" },
		"no rotation": func(config *fileexporter.Config) { config.Rotation = nil },
	} {
		config := newConfig(t)
		override(config)
		assert.False(t, isLocalFile(config), name)
		exportLogs(t, config, "the body")
		content, err := os.ReadFile(config.Path)
		require.NoError(t, err)
		assert.Contains(t, string(content), "the body", name)
	}
}

func TestLowDiskSpace(t *testing.T) {
	config := newConfig(t)
	unrelatedPath := filepath.Join(filepath.Dir(config.Path), "logs-copy.jsonl")
	require.NoError(t, os.WriteFile(unrelatedPath, nil, fileMode))
	measureFiles := func() (sizeBytes int64) {
		for _, stored := range listFiles(config.Path) {
			sizeBytes += stored.sizeBytes
		}
		return sizeBytes
	}
	const capacityBytes, lineBytes = 8 << 20, 100 << 10
	var journalBytes int64
	w := newWriter(config, zap.NewNop())
	w.getDiskUsage = func(string) diskspace.Usage {
		return diskspace.Usage{FreeBytes: capacityBytes - journalBytes - measureFiles()}
	}
	defer func() { require.NoError(t, w.closeFile()) }()
	line := []byte(strings.Repeat("1", lineBytes-1) + "\n")
	for ; journalBytes <= capacityBytes; journalBytes += lineBytes {
		require.NoError(t, w.writeLine(line))
		require.LessOrEqual(t, measureFiles(), w.getDiskUsage("").FreeBytes)
		assert.Equal(t, capacityBytes-journalBytes >= 2*lineBytes, measureFiles() > 0)
	}
	assert.FileExists(t, unrelatedPath)
}

func TestRecoveryFromUnwritablePath(t *testing.T) {
	config := newConfig(t)
	require.NoError(t, os.Mkdir(config.Path, 0o700))
	w := newWriter(config, zap.NewNop())
	require.NoError(t, w.Start(t.Context(), nil))
	require.Error(t, w.writeLine([]byte("{}\n")))
	require.NoError(t, os.Remove(config.Path))
	require.NoError(t, w.writeLine([]byte("{}\n")))
	require.NoError(t, w.Shutdown(t.Context()))
	assert.Equal(t, []storedFile{{path: config.Path, sizeBytes: 3}}, listFiles(config.Path))
}
