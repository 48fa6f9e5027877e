package redact

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/contextrule"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// pairState links the members of an object that identify a secret together, in either order.
type pairState struct {
	// named is {"name", "value"}, typed is {"element", "text"}, and kubernetes is {"kind", "data"}.
	named, typed, kubernetes pair
}

type pair struct {
	// key is the classification of the value of the naming member.
	key keyword.Info
	// value is the range of the other member's value, if that member came first.
	value lex.Range
}

// walkPairMember scans the value at start of a member that has a role.
func (w *walker) walkPairMember(start int, role keyword.Role, member scope, pairs *pairState) (end int, ok bool) {
	switch role {
	case keyword.ValueRole:
		return w.walkPairValue(start, member, &pairs.named)
	case keyword.TextRole:
		return w.walkPairValue(start, member, &pairs.typed)
	case keyword.DataRole:
		member.rule = finding.Kubernetes
		return w.walkPairValue(start, member, &pairs.kubernetes)
	case keyword.CallRole:
		end, ok = w.walkValue(start, &member)
		w.detectCallTopic(w.text[start:end])
		return end, ok
	case keyword.ColumnsRole:
		member.isColumnList = true
	case keyword.KeyPartRole:
		if strings.Contains(lex.Peek(w.text, max(0, start-maxRescanBytes), 2*maxRescanBytes), `"kty"`) {
			member.key = keyword.Info{Strength: keyword.Certain}
		}
	default:
		if lex.GetByte(w.text, start) == '"' {
			return w.walkPairName(start, role, member, pairs)
		}
	}
	return w.walkValue(start, &member)
}

// walkPairName scans a string that can name the value of another member.
func (w *walker) walkPairName(start int, role keyword.Role, member scope, pairs *pairState) (end int, ok bool) {
	str, ok := w.readString(start)
	if !ok || role != keyword.CommandRole && !member.hasEvidence() && w.isNeutralValue(str.decoded) {
		return str.end, ok
	}
	key := w.classifyPairName(str.decoded, role)
	w.scanJSONString(str, member)
	if role == keyword.NameRole && key.Strength == keyword.NotSecret {
		pairs.named.key.Label = max(key.Label, keyword.UnrelatedLabel)
	}
	if role == keyword.TargetRole && key.Label == keyword.SubjectLabel {
		pairs.typed.key.Label = key.Label
	}
	if key.Strength == keyword.NotSecret || key.Has(keyword.Allowed) || role == keyword.HintRole && key.Strength < keyword.Certain {
		return str.end, true
	}
	member.rule = finding.NoRule
	switch role {
	case keyword.KindRole:
		member.rule = finding.Kubernetes
		w.setPairKey(&pairs.kubernetes, member.withKey(key))
	case keyword.TargetRole:
		w.setPairKey(&pairs.typed, member.withKey(key))
		w.setPairKey(&pairs.named, member.withKey(key))
	default:
		w.setPairKey(&pairs.named, member.withKey(key))
	}
	return str.end, true
}

func (w *walker) classifyPairName(value string, role keyword.Role) keyword.Info {
	switch {
	case role == keyword.CommandRole:
		w.program = contextrule.FindProgram(value)
	case role == keyword.KindRole && value == "Secret", role == keyword.HintRole && value == "SecureString":
		return keyword.Info{Strength: keyword.Certain}
	case (role == keyword.TargetRole || role == keyword.NameRole) && isAccountField(value):
		return keyword.Info{Label: keyword.SubjectLabel}
	case role == keyword.TargetRole && len(value) <= keyword.MaxNameBytes && lex.ContainsFold(value, "password"):
		return keyword.PasswordInfo
	case role == keyword.NameRole || role == keyword.HintRole:
		return w.names.ClassifyValue(value)
	}
	return keyword.Info{}
}

// isAccountField reports whether the description of a form field starts with what is typed into it, and that is not a secret.
func isAccountField(description string) bool {
	noun, rest, _ := strings.Cut(description, " ")
	next, _, _ := strings.Cut(rest, " ")
	return accountFieldNouns.Contains(noun) && shape.StopWords.Contains(next)
}

var accountFieldNouns = lex.NewWordSet(`username user email search name`)

// isNeutralValue reports whether value neither contains a secret, nor names a secret or a program.
func (s *scanner) isNeutralValue(value string) bool {
	return len(value) > len("zip") && !keyword.HasShortWordSuffix(value) && s.canSkipScan(value)
}

// setPairKey makes the value of p secret, whether it is still to come or has been read.
func (w *walker) setPairKey(p *pair, valueScope scope) {
	p.key = valueScope.key
	value := p.value
	p.value = lex.Range{}
	switch {
	case value.Len() == 0 || valueScope.skipBuiltinRules || valueScope.skipAllRules:
	case w.text[value.Start] == '"' || value.Len() <= maxRescanBytes:
		w.budgetBytes -= value.Len()
		if w.budgetBytes >= 0 {
			w.walkValue(value.Start, &valueScope)
		}
	case p.key.Strength >= keyword.Likely && w.findings.MaskOccurrence(w.text, value.Start, value.End, valueScope.getRule(), ""):
		w.findings.QuoteLastSpan()
	}
}

func (w *walker) walkPairValue(start int, member scope, p *pair) (end int, ok bool) {
	if p.key.Strength > keyword.NotSecret {
		member = member.withKey(p.key)
		return w.walkValue(start, &member)
	}
	member.rule = finding.NoRule
	isOtherName := p.key.Label == keyword.IdentifierLabel || p.key.Label == keyword.SubjectLabel
	if isOtherName && member.label == keyword.GenericLabel {
		member.label = p.key.Label
	}
	end, ok = w.walkValue(start, &member)
	if member.key.Strength == keyword.NotSecret || member.isInherited {
		p.value = lex.NewRange(start, end)
	}
	return end, ok
}
