package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/scanner"
)

const defaultBaselinePath = "mcpguard.baseline.json"

func runScan(args []string, streams standardStreams) error {
	var severityFlags, waiverFlags stringList
	flags := newFlagSet()
	format := flags.String("format", "text", "")
	failOn := flags.String("fail-on", "warning", "")
	baselinePath := flags.String("baseline", "", "")
	configPath := flags.String("config", "", "")
	flags.Var(&severityFlags, "severity", "")
	flags.Var(&waiverFlags, "waive", "")
	targets, err := parseTargets(flags, args, streams)
	if err != nil {
		return err
	}
	writeReport, ok := scanner.ReportWriters[strings.ToLower(*format)]
	if !ok {
		return fmt.Errorf("--format: unknown format %q: use text, json or sarif", *format)
	}
	threshold, err := parseFailureThreshold(*failOn)
	if err != nil {
		return err
	}
	scanPolicy, err := buildPolicy(*configPath, severityFlags, waiverFlags)
	if err != nil {
		return err
	}
	return scanner.ScanTargets(streams.stdout, targets, scanner.Options{
		BaselinePath: *baselinePath, Policy: scanPolicy, WriteReport: writeReport, FailureThreshold: threshold,
	})
}

func runBaseline(args []string, streams standardStreams) error {
	flags := newFlagSet()
	baselinePath := flags.String("baseline", defaultBaselinePath, "")
	targets, err := parseTargets(flags, args, streams)
	if err != nil {
		return err
	}
	return scanner.UpdateBaseline(streams.stdout, targets, *baselinePath)
}

func runRules(ruleIDs []string, streams standardStreams) error {
	if slices.Contains(ruleIDs, "--help") || slices.Contains(ruleIDs, "-h") {
		return flag.ErrHelp
	}
	return scanner.WriteRules(streams.stdout, ruleIDs)
}
