package scanner

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/asciijson"
)

// ReportWriter writes report to w in one format.
type ReportWriter func(w io.Writer, report Report) error

// ReportWriters maps each --format value to its writer.
var ReportWriters = map[string]ReportWriter{"text": writeText, "json": writeJSONReport, "sarif": writeSARIF}

// truncateName limits name to maxNameBytes, because a report repeats it for each finding.
func truncateName(name string) string {
	const maxNameBytes = 300
	if len(name) <= maxNameBytes {
		return name
	}
	return strings.ToValidUTF8(name[:maxNameBytes], "") + "…"
}

func formatName(name string) string { return guard.EscapeInvisible(truncateName(name)) }

// describeItem returns the kind, name and server of item for a human-readable message.
func describeItem(item *Item) string {
	text := "server " + formatName(item.Server)
	if item.Kind == guard.Instructions {
		return "instructions of " + text
	}
	if item.Server == item.File {
		return fmt.Sprintf("%s %s", formatName(string(item.Kind)), formatName(item.Name))
	}
	return fmt.Sprintf("%s %s of %s", formatName(string(item.Kind)), formatName(item.Name), text)
}

// formatDetail returns f.Message, prefixed with f.Path if there is one.
func (f Finding) formatDetail() string {
	if f.Path == "" {
		return f.Message
	}
	return f.Path + ": " + f.Message
}

func writeText(w io.Writer, report Report) error {
	writer := bufio.NewWriter(w)
	countBySeverity := map[guard.Severity]int{}
	for i, f := range report.Findings {
		if i == 0 || f.Item != report.Findings[i-1].Item {
			if f.Item.File != "" {
				fmt.Fprintf(writer, "%s:%d: ", guard.EscapeInvisible(f.Item.File), f.Item.Line)
			}
			fmt.Fprintf(writer, "%s (hash %s)\n", describeItem(f.Item), formatName(f.Hash))
		}
		fmt.Fprintf(writer, "  %-7s %s %s\n", f.Severity, f.Rule, f.formatDetail())
		for line := range strings.Lines(f.Diff) {
			fmt.Fprintf(writer, "    %s\n", guard.EscapeInvisible(strings.TrimSuffix(line, "\n")))
		}
		countBySeverity[f.Severity]++
	}
	summary := "no findings"
	if len(report.Findings) > 0 {
		fmt.Fprintln(writer)
		summary = fmt.Sprintf("%s, %s, %d info", formatCount(countBySeverity[guard.Error], "error"), formatCount(countBySeverity[guard.Warning], "warning"), countBySeverity[guard.Info])
	}
	if report.WaivedCount > 0 {
		summary += fmt.Sprintf(", %d waived", report.WaivedCount)
	}
	fmt.Fprintf(writer, "%s checked: %s\n", formatCount(report.DefinitionCount, "definition"), summary)
	return writer.Flush()
}

// formatCount returns n followed by the singular or plural of noun.
func formatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func writeJSONReport(w io.Writer, report Report) error {
	type findingRow struct {
		Rule     string         `json:"rule"`
		Severity guard.Severity `json:"severity"`
		Server   string         `json:"server"`
		Name     string         `json:"name"`
		Path     string         `json:"path"`
		Message  string         `json:"message"`
		Diff     string         `json:"diff,omitempty"`
	}
	rows := make([]findingRow, len(report.Findings))
	for i, f := range report.Findings {
		rows[i] = findingRow{f.Rule, f.Severity, truncateName(f.Item.Server), truncateName(f.Item.Name), f.Path, f.Message, f.Diff}
	}
	return asciijson.Write(w, rows)
}
