// Package installer implements mcptap's install, uninstall and doctor subcommands.
package installer

import (
	"fmt"
	"io"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/textdiff"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

// printer writes text from configuration files to a terminal, with control characters escaped.
type printer struct {
	output io.Writer
}

func (p printer) printLine(format string, args ...any) {
	cells := strings.Split(fmt.Sprintf(format, args...), "\t")
	for i, cell := range cells {
		cells[i] = textenc.EscapeNonPrintable(cell)
	}
	fmt.Fprintln(p.output, strings.Join(cells, "\t"))
}

// printDiff masks both texts first, because the lines around a command often hold the server's credentials.
func (p printer) printDiff(original, edited *clientconfig.File) {
	diff := textdiff.FormatUnified("before", "after", maskText(original.GetText()), maskText(edited.GetText()))
	for line := range strings.Lines(diff) {
		p.printLine("%s", strings.TrimRight(line, "\r\n"))
	}
}

// formatError masks the message, because a syntax error can quote a literal of the file.
func formatError(err error) string { return maskText(err.Error()) }

func maskText(text string) string { return redact.GetBuiltin().MaskText(text) }

func formatServerLabel(server clientconfig.Server) string {
	if server.Project == "" {
		return server.Name
	}
	return server.Name + " (project " + server.Project + ")"
}

func formatCount[Count int | int64](count Count, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func formatBytes(size int64) string {
	if size < 1<<20 {
		return formatCount(size, "byte")
	}
	return fmt.Sprintf("%.1f MiB", float64(size)/(1<<20))
}
