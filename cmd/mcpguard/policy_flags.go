package main

import (
	"fmt"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/policy"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/scanner"
)

// buildPolicy applies the --severity and --waive values on top of the file at configPath, which may be empty.
func buildPolicy(configPath string, severityFlags, waiverFlags []string) (*policy.Policy, error) {
	scanPolicy, err := scanner.LoadPolicy(configPath)
	if err != nil {
		return nil, err
	}
	settings := policy.Settings{Severity: map[string]string{}}
	for _, list := range severityFlags {
		for setting := range strings.SplitSeq(list, ",") {
			rule, level, ok := strings.Cut(setting, "=")
			if !ok {
				return nil, fmt.Errorf("--severity: %q is not RULE=LEVEL, as in MCPG011=off; to set the failure threshold, use --fail-on", setting)
			}
			settings.Severity[strings.ToUpper(rule)] = level
		}
	}
	for _, waiver := range waiverFlags {
		rule, nameAndHash, _ := strings.Cut(waiver, ":")
		name, hash, ok := strings.CutLast(nameAndHash, ":") // the name may contain colons
		if !ok {
			return nil, fmt.Errorf("--waive: %q is not RULE:NAME:HASH", waiver)
		}
		settings.Waivers = append(settings.Waivers, policy.Waiver{Rule: rule, Name: name, Hash: hash})
	}
	return scanPolicy, scanPolicy.AddSettings(settings)
}

// parseFailureThreshold returns the lowest severity that fails the scan.
func parseFailureThreshold(failOn string) (guard.Severity, error) {
	if strings.EqualFold(failOn, "never") {
		return guard.Error + 1, nil
	}
	threshold, err := guard.ParseSeverity(failOn)
	if err != nil {
		return 0, fmt.Errorf("--fail-on: unknown severity %q: use info, warning, error or never", failOn)
	}
	return threshold, nil
}
