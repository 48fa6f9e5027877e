// Package mcpguard defines an Analyzer that finds hidden text and injected instructions in the
// source of an MCP server.
//
// It reads only the text that github.com/modelcontextprotocol/go-sdk and github.com/mark3labs/mcp-go
// provide to a model: the names, titles, descriptions and schemas of tools, prompts and
// resources, the struct tags of tool inputs and outputs, and the server's instructions.
//
// A comment suppresses findings in the field, statement or declaration on the same or the next line:
//
//	//mcpguard:ignore MCPG003 this tool manages SSH keys
package mcpguard

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

// Analyzer reports poisoned MCP descriptions. A diagnostic's Category is the id of its rule.
var Analyzer = &analysis.Analyzer{
	Name: "mcpguard",
	Doc:  "report hidden text and injected instructions in MCP names, descriptions and schemas",
	URL:  "https://pkg.go.dev/github.com/otelcolmcp/otelcol-mcp/analysis/mcpguard",
	Run:  runAnalyzer,
}

// Any diagnostic fails go vet, so the advisory rules are disabled by default.
var minSeverity = guard.Warning

func init() {
	Analyzer.Flags.TextVar(&minSeverity, "severity", minSeverity, "minimum severity to report: info, warning or error")
}

type checker struct {
	pass         *analysis.Pass
	source       *sourceIndex
	suppressions suppressionList
	reported     map[diagnosticKey]bool
	// helpers maps each function of the package to its nodes that build a definition.
	helpers map[*types.Func][]ast.Node
}

type diagnosticKey struct {
	pos  token.Pos
	rule string
}

func runAnalyzer(pass *analysis.Pass) (any, error) {
	if isSDK(pass.Pkg) {
		return nil, nil
	}
	c := checker{pass: pass, source: &sourceIndex{pass: pass}, reported: map[diagnosticKey]bool{}, helpers: map[*types.Func][]ast.Node{}}
	files := slices.DeleteFunc(slices.Clone(pass.Files), ast.IsGenerated)
	for _, file := range files {
		c.suppressions = append(c.suppressions, parseSuppressions(pass, file)...)
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if found := extractDefinition(c.source, node, nil); found != nil {
				c.checkDefinition(found)
				c.recordHelper(file, node)
			}
		}
	}
	c.checkHelperCalls(files)
	return nil, nil
}

func (c *checker) checkDefinition(d *definition) {
	findings := slices.DeleteFunc(guard.CheckFields(d.kind, d.fields), func(f guard.Finding) bool {
		textSite := d.sites[f.Path]
		return f.Severity < minSeverity || c.suppressions.isSuppressed(f.Rule, append(c.source.findLiteralPositions(textSite.node), textSite.node.Pos()))
	})
	for _, finding := range findings {
		textSite := d.sites[finding.Path]
		// An option is visited both inside its tool and on its own, and tools share types and variables.
		if c.reported[diagnosticKey{textSite.node.Pos(), finding.Rule}] {
			continue
		}
		c.reported[diagnosticKey{textSite.node.Pos(), finding.Rule}] = true
		c.pass.Report(analysis.Diagnostic{
			Pos:            textSite.node.Pos(),
			End:            textSite.node.End(),
			Category:       finding.Rule,
			Message:        fmt.Sprintf("%s: %s%s", finding.Rule, d.formatMessagePrefix(), finding.Message),
			SuggestedFixes: suggestFixes(textSite, finding, findings),
		})
	}
}
