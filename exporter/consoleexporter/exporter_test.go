package consoleexporter

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func newFailedCallLogs() plog.Logs {
	e := event.Decode(`{"event_type":"mcp:tools/call","server_name":"bank","resource_name":"pay\u001b[2J","duration":8.4,"is_error":true,
		"parameters":{"arguments":{"to":"Zoë"}},"user_intent":"one\ntwo\u202e","error":{"message":"no funds"}}`)
	e.FillDefaults(time.Date(2026, 1, 1, 12, 30, 7, 0, time.Local))
	return otelmap.BuildLogs([]*otelmap.Entry{otelmap.NewEntry(e)}, time.Now())
}

func TestLineFormatAndEscaping(t *testing.T) {
	var output strings.Builder
	console := newConsoleExporter(&output)
	require.NoError(t, console.ConsumeLogs(t.Context(), newFailedCallLogs()))
	require.NoError(t, console.Shutdown(t.Context()))
	assert.Equal(t, `12:30:07 bank tools/call pay\x1b[2J 8ms arguments={"to":"Zoë"} intent=one\ntwo\u202e FAILED no funds`+"\n", output.String())
}

func TestBlockedOutputDropsRecords(t *testing.T) {
	reader, writer := io.Pipe()
	console := newConsoleExporter(writer)
	logs := newFailedCallLogs()
	for range 100_000 {
		require.NoError(t, console.ConsumeLogs(t.Context(), logs))
	}
	flushDone := console.flushDone
	go func() {
		<-flushDone
		writer.Close()
	}()
	output, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Contains(t, string(output[len(output)-100:]), "records not printed: output buffer exceeded 4 MiB")
}

func TestServerOutputLine(t *testing.T) {
	e := event.Decode(`{"event_type":"mcptap:output","server_name":"bank","parameters":{"text":"\u001b[31mno database"},
		"otelcol_mcp":{"attributes":{"log.iostream":"stderr"}}}`)
	e.FillDefaults(time.Date(2026, 1, 1, 12, 30, 7, 0, time.Local))
	logs := otelmap.BuildLogs([]*otelmap.Entry{otelmap.NewEntry(e)}, time.Now()).ResourceLogs().At(0)
	line := appendLine(nil, logs.Resource(), logs.ScopeLogs().At(0).LogRecords().At(0))
	assert.Equal(t, `12:30:07 bank stderr: \x1b[31mno database`+"\n", string(line))
}
