// Package policy holds the user's overrides for findings: a severity for each rule, and waivers for
// individual findings.
package policy

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

// Off is the severity of a disabled rule.
const Off guard.Severity = 0

// Settings is the serialized form of a Policy, in the scanner's --config file and the processor's configuration.
type Settings struct {
	// Severity maps the id of a rule to off, info, warning or error.
	Severity map[string]string `yaml:"severity"`
	Waivers  []Waiver          `yaml:"waivers"`
}

// Waiver suppresses the findings of Rule on the definition Name while its fingerprint equals Hash.
type Waiver struct {
	Rule string `mapstructure:"rule" yaml:"rule"`
	Name string `mapstructure:"name" yaml:"name"`
	Hash string `mapstructure:"hash" yaml:"hash"`
	// Reason is documentation only. It does not affect matching.
	Reason string `mapstructure:"reason" yaml:"reason"`
}

func (w Waiver) String() string { return w.Rule + ":" + w.Name + ":" + w.Hash }

// Policy holds validated Settings. The zero Policy overrides nothing.
type Policy struct {
	// severities is keyed by the canonical rule ID.
	severities map[string]guard.Severity
	// waiverSet and waivers hold the same normalized waivers, without Reason.
	waiverSet map[Waiver]bool
	waivers   []Waiver
}

var hashPattern = regexp.MustCompile(`^[0-9a-f]{32}$`)

// AddSettings applies settings on top of earlier ones. An error starts with the invalid configuration key.
func (p *Policy) AddSettings(settings Settings) error {
	if p.severities == nil {
		p.severities = map[string]guard.Severity{}
		p.waiverSet = map[Waiver]bool{}
	}
	for rawID, level := range settings.Severity {
		id, err := parseRuleID(rawID)
		if err != nil {
			return fmt.Errorf("severity: %w", err)
		}
		level = strings.TrimSpace(level)
		severity, err := guard.ParseSeverity(level)
		if strings.EqualFold(level, "off") {
			severity = Off
		} else if err != nil {
			return fmt.Errorf("severity: unknown level %q for %s: use off, info, warning or error", level, id)
		}
		p.severities[id] = severity
	}
	for _, rawWaiver := range settings.Waivers {
		id, err := parseRuleID(rawWaiver.Rule)
		if err != nil {
			return fmt.Errorf("waivers: %w", err)
		}
		waiver := Waiver{Rule: id, Name: rawWaiver.Name, Hash: strings.ToLower(strings.TrimSpace(rawWaiver.Hash))}
		if waiver.Name == "" || !hashPattern.MatchString(waiver.Hash) {
			return fmt.Errorf("waivers: %s needs a name, and the hash of 32 hex digits that the finding shows", rawWaiver)
		}
		p.waivers = append(p.waivers, waiver)
		p.waiverSet[waiver] = true
	}
	return nil
}

func parseRuleID(rawID string) (string, error) {
	rule, ok := guard.LookupRule(strings.TrimSpace(rawID))
	if !ok {
		rules := guard.ListRules()
		return "", fmt.Errorf("unknown rule %q: the rules are %s to %s", rawID, rules[0].ID, rules[len(rules)-1].ID)
	}
	return rule.ID, nil
}

// GetSeverity returns the configured severity of finding.Rule, or finding.Severity if there is none.
func (p *Policy) GetSeverity(finding guard.Finding) guard.Severity {
	severity, isOverridden := p.severities[finding.Rule]
	if isOverridden {
		return severity
	}
	return finding.Severity
}

// FindWaiver returns the waiver for a finding. The waiver's Name may be name or its escaped form, which reports show.
func (p *Policy) FindWaiver(rule, name, hash string) (Waiver, bool) {
	waiver := Waiver{Rule: rule, Name: name, Hash: hash}
	if len(p.waiverSet) > 0 && !p.waiverSet[waiver] {
		waiver.Name = guard.EscapeInvisible(name)
	}
	return waiver, p.waiverSet[waiver]
}

// ListWaivers returns the waivers in the order in which they were added.
func (p *Policy) ListWaivers() []Waiver { return p.waivers }
