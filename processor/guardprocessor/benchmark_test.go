package guardprocessor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func BenchmarkUnchangedListing(b *testing.B) {
	useTempStateDirectory(b)
	p := startPipeline(b)
	var tools []rawjson.Value
	for i := range 50 {
		tools = append(tools, newTool(fmt.Sprint("tool", i), strings.Repeat("Finds a note by its title. ", 30)))
	}
	logs := buildLogs(newListEvent("notes", tools...))
	record := logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0)
	b.SetBytes(int64(len(record.Body().Str())))
	for user := int64(0); b.Loop(); user++ {
		record.Attributes().PutInt(event.AttrUserID, user)
		_ = p.ConsumeLogs(b.Context(), logs)
		p.sink.Reset()
	}
}
