package scanner

import (
	"maps"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
)

// updatePins replaces the pins of the servers in items, and keeps the pins of other servers.
// A changed definition counts in both addedCount and removedCount.
func updatePins(b *baseline.File, items []Item) (addedCount, removedCount int) {
	scannedServers := map[string]bool{}
	currentPins := map[baseline.Key]baseline.Pin{}
	for i := range items {
		scannedServers[items[i].Server] = true
		pin := baseline.NewPin(items[i].Server, items[i].Definition)
		currentPins[pin.Key] = pin
	}
	retainedPins := map[baseline.Key]bool{}
	b.Pins = slices.DeleteFunc(b.Pins, func(pin baseline.Pin) bool {
		current, isCurrent := currentPins[pin.Key]
		if isCurrent {
			current.IsApproved = pin.IsApproved
			currentPins[pin.Key] = current
			retainedPins[pin.Key] = true
		} else if scannedServers[pin.Server] {
			removedCount++
		}
		return scannedServers[pin.Server]
	})
	b.Pins = slices.AppendSeq(b.Pins, maps.Values(currentPins))
	return len(currentPins) - len(retainedPins), removedCount
}

// driftDetector compares a baseline with the items of one scan. A nil driftDetector reports no findings.
type driftDetector struct {
	pins []baseline.Pin
	// pinsByKey indexes each pin by its hash, by its canonical hash and by its definition key.
	pinsByKey map[baseline.Key]*baseline.Pin
	// scannedKeys holds the definition key and the list key of each item passed to checkItem.
	scannedKeys map[baseline.Key]bool
}

// hasSingleServer reports whether items has exactly one server name and b has at most one.
func hasSingleServer(b *baseline.File, items []Item) bool {
	return len(items) > 0 &&
		!slices.ContainsFunc(items, func(item Item) bool { return item.Server != items[0].Server }) &&
		!slices.ContainsFunc(b.Pins, func(pin baseline.Pin) bool { return pin.Server != b.Pins[0].Server })
}

func newDriftDetector(b *baseline.File, items []Item) *driftDetector {
	if b == nil {
		return nil
	}
	d := &driftDetector{pins: slices.Clone(b.Pins), pinsByKey: map[baseline.Key]*baseline.Pin{}, scannedKeys: map[baseline.Key]bool{}}
	// A single server on each side is the same server, even if its file was renamed.
	isSameServer := hasSingleServer(b, items)
	for i := range d.pins {
		pin := &d.pins[i]
		if isSameServer {
			pin.Server = items[0].Server
		}
		for _, hash := range []string{pin.Hash, pin.CanonicalHash, ""} {
			d.pinsByKey[baseline.Key{Server: pin.Server, Kind: pin.Kind, Name: pin.Name, Hash: hash}] = pin
		}
	}
	return d
}

// checkItem returns a finding, with its diff if the pin has the definition, unless item is pinned.
func (d *driftDetector) checkItem(item *Item) (drift Finding, found bool) {
	if d == nil {
		return Finding{}, false
	}
	pin := baseline.NewKey(item.Server, item.Definition)
	d.scannedKeys[pin.GetDefinitionKey()] = true
	d.scannedKeys[pin.GetListKey()] = true
	if d.pinsByKey[pin] != nil || d.pinsByKey[baseline.Key{Server: pin.Server, Kind: pin.Kind, Name: pin.Name, Hash: item.ComputeCanonicalFingerprint()}] != nil {
		return Finding{}, false
	}
	rule, _ := guard.LookupRule(guard.DriftRule)
	drift = Finding{Rule: rule.ID, Severity: rule.Severity, Message: "not in the baseline", Item: item, Hash: pin.Hash}
	if pinned := d.pinsByKey[pin.GetDefinitionKey()]; pinned != nil {
		drift.Message = "changed since it was pinned"
		if len(pinned.Definition) > 0 {
			drift.Diff = baseline.FormatDiff(pinned.Definition, baseline.NewPin(item.Server, item.Definition).Definition)
		}
	}
	drift.Message += "; review it, then run mcpguard baseline"
	return drift, true
}

// findRemovedPins returns a finding for each pin whose list was scanned but lacks the definition.
func (d *driftDetector) findRemovedPins() (findings []Finding) {
	if d == nil {
		return nil
	}
	for _, pin := range d.pins {
		if d.scannedKeys[pin.GetListKey()] && !d.scannedKeys[pin.GetDefinitionKey()] {
			findings = append(findings, Finding{
				Rule: guard.DriftRule, Severity: guard.Info, Message: "pinned, but no longer listed",
				Item: &Item{Server: pin.Server, Kind: pin.Kind, Name: pin.Name},
				Hash: pin.Hash,
			})
		}
	}
	return findings
}
