package redactprocessor

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/fingerprint"
)

const (
	maxIncomingRules = 64
	maxRuleNameBytes = 64
)

// annotations are the attributes about redaction with which a record arrives, from mcptap, the receiver or another
// collector. Any sender can forge them, so they are validated, and never cause a value to be remembered or left unmasked.
type annotations struct {
	rules, counts string
	fingerprints  fingerprint.Lists
	isPending     bool
}

// takeAnnotations removes the annotations from attributes.
func takeAnnotations(attributes pcommon.Map) (taken annotations) {
	attributes.RemoveIf(func(key string, value pcommon.Value) bool {
		switch key {
		case event.AttrRedactRules:
			taken.rules = value.Str()
		case event.AttrRedactCounts:
			taken.counts = value.Str()
		case event.AttrRequestSecrets:
			taken.fingerprints.Request = fingerprint.ParseList(value.Str())
		case event.AttrResultSecrets:
			taken.fingerprints.Result = fingerprint.ParseList(value.Str())
		case event.AttrRedactPending:
			taken.isPending = true
		default:
			return false
		}
		return true
	})
	return taken
}

// countSourceMarkers counts what mcptap masked. It ignores unknown rules, each of which would create a time series.
func (p *redactProcessor) countSourceMarkers(ctx context.Context, incoming annotations) {
	if incoming.counts == "" {
		return
	}
	hits := slices.DeleteFunc(fingerprint.ParseHits(incoming.counts), func(hit redact.Hit) bool { return !p.ruleNames[hit.Rule] })
	p.telemetry.countMarkers(ctx, hits)
}

// putAnnotations sets the rules and fingerprints of incoming and result on it.
func (g *resourceGroup) putAnnotations(it logOrSpan, incoming annotations, result *recordResult) {
	putAttribute := func(key, value string) {
		if value != "" {
			it.getAttributes().PutStr(key, value)
		}
	}
	var buffer [8]string
	rules := append(append(buffer[:0], result.rules...), result.appliedDropRules...)
	rules = append(rules, g.listValidRules(incoming.rules, result.secrets)...)
	slices.Sort(rules)
	putAttribute(event.AttrRedactRules, strings.Join(slices.Compact(rules), ","))

	isSecret := func(item fingerprint.Fingerprint) bool {
		return slices.Contains(result.secrets, fingerprint.List{item}.String())
	}
	lists := incoming.fingerprints
	lists.Request = slices.DeleteFunc(lists.Request, isSecret)
	lists.Result = slices.DeleteFunc(lists.Result, isSecret)
	lists.Merge(result.fingerprints)
	putAttribute(event.AttrRequestSecrets, lists.Request.String())
	putAttribute(event.AttrResultSecrets, lists.Result.String())
}

// listValidRules returns the names in text that are rules of this processor, or may be rules of another one.
func (g *resourceGroup) listValidRules(text string, secrets []string) (rules []string) {
	if text == "" {
		return nil
	}
	names := strings.SplitN(text, ",", maxIncomingRules+1)
	for _, name := range names[:min(len(names), maxIncomingRules)] {
		if g.ruleNames[name] || isPrintableName(name) && !g.containsSecret(name, secrets) {
			rules = append(rules, name)
		}
	}
	return rules
}

func isPrintableName(name string) bool {
	return name != "" && len(name) <= maxRuleNameBytes && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

func (g *resourceGroup) containsSecret(name string, secrets []string) bool {
	record := g.startRecord(false, secrets)
	defer record.Release()
	record.Add(redact.Field{Text: name, Kind: redact.Name})
	return record.Resolve()
}
