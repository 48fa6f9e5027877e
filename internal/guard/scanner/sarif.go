package scanner

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/asciijson"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

// The subset of SARIF 2.1.0 that a report uses.
type (
	sarifLog struct {
		Schema  string      `json:"$schema"`
		Version string      `json:"version"`
		Runs    [1]sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations [1]sarifInvocation `json:"invocations"`
		Results     []sarifResult      `json:"results"`
	}
	sarifInvocation struct {
		ExecutionSuccessful bool `json:"executionSuccessful"`
	}
	sarifRuleProperties struct {
		Tags             []string `json:"tags"`
		SecuritySeverity string   `json:"security-severity"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		Version        string      `json:"version"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID                   string    `json:"id"`
		ShortDescription     sarifText `json:"shortDescription"`
		FullDescription      sarifText `json:"fullDescription"`
		Help                 sarifText `json:"help"`
		DefaultConfiguration struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
		Properties sarifRuleProperties `json:"properties"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   map[string]string `json:"properties"`
	}
	sarifLocation struct {
		Physical sarifPhysicalLocation   `json:"physicalLocation"`
		Logical  [1]sarifLogicalLocation `json:"logicalLocations"`
	}
	sarifPhysicalLocation struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	}
	sarifLogicalLocation struct {
		Name          string `json:"name"`
		QualifiedName string `json:"fullyQualifiedName"`
	}
)

var sarifLevels = map[guard.Severity]string{guard.Info: "note", guard.Warning: "warning", guard.Error: "error"}

// securitySeverities are scores in the ranges that GitHub shows as low, medium and high.
var securitySeverities = map[guard.Severity]string{guard.Info: "2.0", guard.Warning: "6.0", guard.Error: "8.5"}

// sarifEscaper escapes the link and placeholder syntax of SARIF messages in text from a server.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func writeSARIF(w io.Writer, report Report) error {
	run := sarifRun{Results: make([]sarifResult, len(report.Findings))}
	run.Invocations[0].ExecutionSuccessful = !report.IsIncomplete
	driver := &run.Tool.Driver
	*driver = sarifDriver{Name: "mcpguard", Version: version.String(), InformationURI: "https://github.com/otelcolmcp/otelcol-mcp"}
	ruleIndexByID := map[string]int{}
	for i, rule := range guard.ListRules() {
		descriptor := sarifRule{
			ID:               rule.ID,
			ShortDescription: sarifText{Text: rule.Title},
			FullDescription:  sarifText{Text: rule.Description},
			Help:             sarifText{Text: rule.Description, Markdown: rule.Description},
			Properties:       sarifRuleProperties{Tags: []string{"security"}, SecuritySeverity: securitySeverities[rule.Severity]},
		}
		descriptor.DefaultConfiguration.Level = sarifLevels[rule.Severity]
		driver.Rules = append(driver.Rules, descriptor)
		ruleIndexByID[rule.ID] = i
	}
	for i, f := range report.Findings {
		qualifiedName := formatName(f.Item.Server) + "/" + string(f.Item.Kind) + "/" + formatName(f.Item.Name)
		location := sarifLocation{Logical: [1]sarifLogicalLocation{{formatName(f.Item.Name), qualifiedName}}}
		location.Physical.Artifact.URI = buildArtifactURI(f.Item)
		line := max(f.Item.Line, 1)
		location.Physical.Region = sarifRegion{StartLine: line, StartColumn: 1, EndLine: line, EndColumn: 2}
		fingerprint := fmt.Sprintf("%.16x", sha256.Sum256([]byte(f.Rule+qualifiedName+f.Path+f.Hash)))
		run.Results[i] = sarifResult{
			RuleID:       f.Rule,
			RuleIndex:    ruleIndexByID[f.Rule],
			Level:        sarifLevels[f.Severity],
			Message:      sarifText{Text: sarifEscaper.Replace(describeItem(f.Item) + ": " + f.formatDetail())},
			Locations:    [1]sarifLocation{location},
			Fingerprints: map[string]string{"mcpguard/v1": fingerprint, "primaryLocationLineHash": fingerprint[:16] + ":1"}, // GitHub reads only the second
			Properties:   map[string]string{"hash": f.Hash},
		}
	}
	return asciijson.Write(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: [1]sarifRun{run}})
}

// buildArtifactURI returns the URI of item.File. For a live server it returns a synthetic path,
// because code scanning rejects a result without a file.
func buildArtifactURI(item *Item) string {
	switch {
	case item.File == "":
		return "mcp-server/" + url.PathEscape(truncateName(item.Server))
	case filepath.IsAbs(item.File):
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(item.File, "/")}).String()
	}
	return (&url.URL{Path: item.File}).String()
}
