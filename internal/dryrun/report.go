package dryrun

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

// Report is the result of a dry run.
type Report struct {
	outputs    []exporterOutput
	ruleCounts []ruleCount
}

// Print writes the items of each exporter, and then the rule counts. Exporters with identical items
// share one section.
func (r *Report) Print(w io.Writer) error {
	writer := bufio.NewWriter(w)
	remaining := slices.Clone(r.outputs)
	for len(remaining) > 0 {
		items := remaining[0].items
		var exporterIDs []string
		remaining = slices.DeleteFunc(remaining, func(output exporterOutput) bool {
			isIdentical := slices.Equal(output.items, items)
			if isIdentical {
				exporterIDs = append(exporterIDs, output.exporterID)
			}
			return isIdentical
		})
		fmt.Fprintf(writer, "# To %s: %d\n", textenc.EscapeNonPrintable(strings.Join(exporterIDs, ", ")), len(items))
		for _, item := range items {
			fmt.Fprintln(writer, textenc.EscapeNonPrintable(string(item)))
		}
		fmt.Fprintln(writer)
	}
	fmt.Fprintf(writer, "# Rules that fired: %d\n", len(r.ruleCounts))
	table := tabwriter.NewWriter(writer, 0, 0, 2, ' ', 0)
	for _, row := range r.ruleCounts {
		fmt.Fprintf(table, "%s\t%s\t%d\n", row.counter, textenc.EscapeNonPrintable(row.rule), row.count)
	}
	return cmp.Or(table.Flush(), writer.Flush())
}
