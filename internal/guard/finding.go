package guard

import (
	"fmt"
	"slices"
	"strings"
)

// Finding is one violation of a rule.
type Finding struct {
	// Rule is the id of the rule, such as MCPG001.
	Rule     string
	Severity Severity
	// Path locates the text, as in inputSchema.properties.mode.enum[2].
	Path string
	// Message describes the violation in one line, with at most a short excerpt. Like Path, it contains no
	// control or hidden character.
	Message string
}

// Severity ranks findings; a greater value is more severe.
type Severity int

// The severities. The zero Severity is lower than Info.
const (
	Info Severity = iota + 1
	Warning
	Error
)

var severityNames = []string{Info: "info", Warning: "warning", Error: "error"}

// ParseSeverity parses info, warning or error, ignoring case.
func ParseSeverity(name string) (Severity, error) {
	if severity := Severity(slices.Index(severityNames, strings.ToLower(name))); severity >= Info {
		return severity, nil
	}
	return 0, fmt.Errorf("unknown severity %q: use info, warning or error", name)
}

func (s Severity) String() string {
	if s < Info || s > Error {
		return "none"
	}
	return severityNames[s]
}

// MarshalText returns the name of the severity.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText parses the name of a severity.
func (s *Severity) UnmarshalText(name []byte) (err error) {
	*s, err = ParseSeverity(string(name))
	return err
}
