// Package scanner implements the commands of mcpguard. It loads MCP listings from files and live
// servers, applies the rules, a baseline and a policy to them, and writes the report.
package scanner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/policy"
)

// ErrFindings is the result of a complete scan with a finding at or above Options.FailureThreshold.
var ErrFindings = errors.New("findings at or above the failure threshold")

// Options configures ScanTargets.
type Options struct {
	// BaselinePath is the baseline file to compare with. An empty path disables the comparison.
	BaselinePath string
	Policy       *policy.Policy
	WriteReport  ReportWriter
	// FailureThreshold is the lowest severity that results in ErrFindings.
	FailureThreshold guard.Severity
}

// ScanTargets checks targets and writes the report to w. If only some targets fail to load, it
// reports on the others and returns the load error.
func ScanTargets(w io.Writer, targets *Targets, options Options) error {
	var pins *baseline.File
	if options.BaselinePath != "" {
		var err error
		pins, err = baseline.Load(options.BaselinePath)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; create it with mcpguard baseline", err)
		}
		if err != nil {
			return err
		}
	}
	items, loadErr := targets.loadItems()
	if loadErr != nil && len(items) == 0 {
		return loadErr
	}
	report := checkItems(items, pins, options.Policy)
	report.IsIncomplete = loadErr != nil
	for _, waiver := range report.UnusedWaivers {
		targets.Warn("waiver " + waiver.String() + " matches no finding")
	}
	if err := errors.Join(loadErr, options.WriteReport(w, report)); err != nil {
		return err
	}
	if report.getMaxSeverity() >= options.FailureThreshold {
		return ErrFindings
	}
	return nil
}

// UpdateBaseline pins the definitions of targets in the file at path, which it creates if
// necessary, and writes a summary to w. If a target fails to load, the file is not modified.
func UpdateBaseline(w io.Writer, targets *Targets, path string) error {
	items, err := targets.loadItems()
	if err != nil {
		return err
	}
	// The file is read after the slow scan, so that pins that an enforcer added meanwhile are kept.
	pins, err := baseline.LoadOrEmpty(path)
	if err != nil {
		return err
	}
	addedCount, removedCount := updatePins(pins, items)
	if err := pins.Save(path); err != nil {
		return err
	}
	fmt.Fprintf(w, "%s: %s (%d added, %d removed)\n", guard.EscapeInvisible(path), formatCount(len(pins.Pins), "pin"), addedCount, removedCount)
	return nil
}
