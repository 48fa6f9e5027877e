package guardprocessor

import (
	"cmp"
	"regexp"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/pins"
)

// resultKind is the kind of a finding in a call result, as opposed to a definition.
const resultKind guard.Kind = "result"

// finding is the content of one log record. Message never quotes the event: redaction processes the
// record separately, and cannot recognize a secret that is truncated, decoded or only echoed.
type finding struct {
	guard.Finding
	// key deduplicates findings. It is stable across occurrences and restarts.
	key          pins.Digest
	server, name string
	kind         guard.Kind
	// hash is the fingerprint of the definition.
	hash string
}

func removeExcerpt(ruleFinding guard.Finding) guard.Finding {
	rule, _ := guard.LookupRule(ruleFinding.Rule)
	ruleFinding.Message = rule.Title
	return ruleFinding
}

func checkDefinition(project, server string, definition guard.Definition) (findings []finding) {
	var hash string
	for _, ruleFinding := range guard.CheckDefinition(definition) {
		if hash == "" {
			hash = definition.ComputeFingerprint()
		}
		findings = append(findings, finding{
			Finding: removeExcerpt(ruleFinding),
			// The key excludes the text, which differs between complete, truncated and masked copies.
			key:    pins.ComputeDigest(project, server, string(definition.Kind), definition.Name, ruleFinding.Rule, ruleFinding.Path),
			server: server, kind: definition.Kind, name: definition.Name, hash: hash,
		})
	}
	return findings
}

func newChangeFinding(project, server string, change pins.Change) finding {
	rule, _ := guard.LookupRule(guard.DriftRule)
	definition := change.Definition
	if change.IsNew {
		rule.Title = "new tool on a pinned server"
	}
	return finding{
		Rule: rule.ID, Severity: rule.Severity, Path: change.Path, Message: rule.Title,
		key:    pins.ComputeDigest(project, server, string(definition.Kind), definition.Name, rule.ID, change.Version),
		server: server, kind: definition.Kind, name: definition.Name, hash: change.Version,
	}
}

func newConflictFinding(conflict guard.Conflict) finding {
	conflict.Message = conflict.Summary
	conflictKey := conflict.Summary
	if conflict.Severity == guard.Info {
		conflictKey = "" // report a name collision once, regardless of the number of servers
	}
	return finding{
		Finding: conflict.Finding,
		key:     pins.ComputeDigest(conflict.Server, string(conflict.Kind), conflict.Name, conflict.Rule, conflictKey),
		server:  conflict.Server, kind: conflict.Kind, name: conflict.Name, hash: conflict.Fingerprint,
	}
}

// protocolPathPattern matches the prefix of a path that consists of MCP member names and indexes. The
// remainder is the tool's data, and is not reported.
var protocolPathPattern = regexp.MustCompile(`^(?:(?:\.?(?:result|contents?|structuredContent|resource|text|message|data|_meta)\b|\[\d+\]))*`)

func newResultFinding(source sourceEvent, eventKey, field string, ruleFinding guard.Finding) finding {
	path := protocolPathPattern.FindString(ruleFinding.Path)
	if path == "" || path[0] == '[' {
		ruleFinding.Path = field + path
	} else {
		ruleFinding.Path = field + "." + path
	}
	return finding{
		Finding: removeExcerpt(ruleFinding),
		// The key excludes field, because an error repeats the text of its result.
		key:    pins.ComputeDigest(eventKey, ruleFinding.Rule),
		server: source.getServerName(), kind: resultKind, name: cmp.Or(source.getAttribute(event.AttrToolName), source.getMethod()),
	}
}
