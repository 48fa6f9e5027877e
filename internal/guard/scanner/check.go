package scanner

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/policy"
)

// Finding is a rule's finding about an item.
type Finding struct {
	guard.Finding
	Item *Item
	// Hash is the item's fingerprint.
	Hash string
	// Diff is the unified diff of a changed definition, or "". It is not escaped.
	Diff string
}

// Report is the outcome of a scan.
type Report struct {
	Findings        []Finding
	DefinitionCount int
	WaivedCount     int
	// UnusedWaivers lists the waivers that matched no finding.
	UnusedWaivers []policy.Waiver
	// IsIncomplete is true if a target, or one of its lists, failed to load.
	IsIncomplete bool
}

// checkItems applies the rules to items, compares items with pins unless it is nil, and then
// applies scanPolicy.
func checkItems(items []Item, pins *baseline.File, scanPolicy *policy.Policy) Report {
	var findings []Finding
	detector := newDriftDetector(pins, items)
	for i := range items {
		item := &items[i]
		var hash string
		for _, finding := range guard.CheckDefinition(item.Definition) {
			if hash == "" {
				hash = item.ComputeFingerprint()
			}
			findings = append(findings, Finding{Finding: finding, Item: item, Hash: hash})
		}
		if drift, found := detector.checkItem(item); found {
			findings = append(findings, drift)
		}
	}
	findings = append(findings, detector.findRemovedPins()...)
	report := applyPolicy(scanPolicy, deduplicateFindings(findings))
	report.DefinitionCount = len(items)
	return report
}

// deduplicateFindings removes, in place, the duplicates that occur when a server is listed twice.
func deduplicateFindings(findings []Finding) []Finding {
	type findingKey struct {
		guard.Finding
		file, server, hash string
	}
	seenKeys := map[findingKey]bool{}
	unique := findings[:0]
	for _, f := range findings {
		key := findingKey{f.Finding, f.Item.File, f.Item.Server, f.Hash}
		if !seenKeys[key] {
			seenKeys[key] = true
			unique = append(unique, f)
		}
	}
	return unique
}

func applyPolicy(scanPolicy *policy.Policy, findings []Finding) (report Report) {
	usedWaivers := map[policy.Waiver]bool{}
	for _, f := range findings {
		waiver, isWaived := scanPolicy.FindWaiver(f.Rule, truncateName(f.Item.Name), f.Hash)
		f.Severity = scanPolicy.GetSeverity(f.Finding)
		if isWaived {
			usedWaivers[waiver] = true
			report.WaivedCount++
		} else if f.Severity != policy.Off {
			report.Findings = append(report.Findings, f)
		}
	}
	for _, waiver := range scanPolicy.ListWaivers() {
		if !usedWaivers[waiver] {
			report.UnusedWaivers = append(report.UnusedWaivers, waiver)
		}
	}
	return report
}

// getMaxSeverity returns the highest severity among the findings, or zero when there are none.
func (r Report) getMaxSeverity() (maxSeverity guard.Severity) {
	for _, f := range r.Findings {
		maxSeverity = max(maxSeverity, f.Severity)
	}
	return maxSeverity
}
