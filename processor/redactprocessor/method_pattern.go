package redactprocessor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
)

// A methodPattern matches an MCP method, or the type of an event that has none, in any letter case.
type methodPattern struct {
	glob *glob.Pattern
	// matchesType is true if the pattern has the colon of an event type, as in agentcat:custom.
	matchesType bool
}

var standardMethods = []string{
	mcpspec.MethodInitialize, mcpspec.MethodDiscover, mcpspec.MethodPing, mcpspec.MethodComplete, mcpspec.MethodSetLogLevel,
	mcpspec.MethodListen, mcpspec.MethodListTools, mcpspec.MethodCallTool, mcpspec.MethodListPrompts, mcpspec.MethodGetPrompt,
	mcpspec.MethodListResources, mcpspec.MethodListResourceTemplates, mcpspec.MethodReadResource, mcpspec.MethodSubscribeResource,
	mcpspec.MethodUnsubscribeResource, mcpspec.MethodListTasks, mcpspec.MethodGetTask, mcpspec.MethodGetTaskResult,
	mcpspec.MethodCancelTask, mcpspec.NotificationInitialized, mcpspec.NotificationCancelled, mcpspec.NotificationProgress,
	mcpspec.NotificationLogMessage, mcpspec.NotificationToolsChanged, mcpspec.NotificationResourceUpdated,
}

var (
	// typePrefixPattern matches the prefix of an event type at the start of a pattern or of an alternative.
	typePrefixPattern = regexp.MustCompile(`(^|[{,])\s*(?:` + event.MethodPrefix + `)?`)
	// alternativesPattern matches the glob syntax in which a comma is valid.
	alternativesPattern = regexp.MustCompile(`\{.*\}`)
	// foreignSyntaxPattern matches the syntax of regular expressions and lists, which no method contains.
	foreignSyntaxPattern = regexp.MustCompile(`[\s|()+]|^\^|\$$|/\.\*|^\.\*`)
	wordPattern          = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// compileMethodPattern returns an error for a pattern that cannot match what it evidently names.
func compileMethodPattern(text string) (*methodPattern, error) {
	pattern := typePrefixPattern.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "$1")
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid glob pattern: %w", text, err)
	}
	isList := strings.Contains(alternativesPattern.ReplaceAllString(pattern, ""), ",")
	if pattern == "" || isList || foreignSyntaxPattern.MatchString(pattern) {
		return nil, fmt.Errorf(`%q matches no method; use a glob pattern such as "tools/*" or "{ping,tools/list}"`, text)
	}
	isStandard := slices.ContainsFunc(standardMethods, func(method string) bool { return compiled.Match(strings.ToLower(method)) })
	if !isStandard {
		if intended := suggestMethod(text); intended != "" {
			return nil, fmt.Errorf("%q matches no standard method; use %q", text, intended)
		}
	}
	return &methodPattern{glob: compiled, matchesType: strings.Contains(pattern, ":")}, nil
}

// suggestMethod returns the pattern that text is a misspelling of, or "" if text may name a custom method.
func suggestMethod(text string) string {
	words := normalizeWords(text)
	for _, method := range standardMethods {
		if normalizeWords(method) == words {
			return method
		}
		namespace, _, hasNamespace := strings.Cut(method, "/")
		if hasNamespace && normalizeWords(namespace) == words {
			return namespace + "/*"
		}
	}
	return ""
}

// normalizeWords makes tools/call, mcp.tool_call and callTool equal.
func normalizeWords(text string) string {
	var words []string
	for _, word := range wordPattern.FindAllString(text, -1) {
		word = strings.TrimSuffix(strings.ToLower(word), "s")
		if word != "mcp" {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func (p *methodPattern) matches(resource, attributes pcommon.Map) bool {
	name, exists := lookupAttribute(resource, attributes, event.AttrMethod)
	if !exists && p.matchesType {
		name, exists = attributes.Get(event.AttrEventType)
	}
	return exists && p.glob.Match(strings.ToLower(name.AsString()))
}
