package redact

import (
	"cmp"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
)

// scope is what the keys above a value, and the text around it, say about the value.
type scope struct {
	// key is the key that makes the value secret, if there is one.
	key keyword.Info
	// rule replaces finding.Key in the marker, if it is set.
	rule finding.RuleID
	// label and labelTopic classify the value's own key for the value rules.
	label      keyword.Label
	labelTopic keyword.Topic
	// enclosingTopic is that of a sibling or an ancestor.
	enclosingTopic keyword.Topic
	// isInherited is true if key belongs to a container of the value.
	isInherited bool
	// isDescriptive is true if the value's own key is one such as "user", so its other occurrences are not masked.
	isDescriptive bool
	// needsEvidence requires the value to look like a secret too.
	needsEvidence bool
	// mayBeName is true for the second element of a row, which is a value only if it is the last.
	mayBeName bool
	// skipBuiltinRules disables the built-in rules for this value. skipAllRules also disables patterns.
	skipBuiltinRules, skipAllRules bool
	// isName is true for a key, or a field of kind Name.
	isName bool
	// isDocument is true for the top-level value of a JSON field.
	isDocument bool
	// isSchema is true for an object that describes a secret instead of containing one.
	isSchema bool
	// isProperties is true for the value of "properties", and isProperty for the value of its members.
	isProperties, isProperty bool
	isArrayElement           bool
	// isColumnList is true for an array of column names.
	isColumnList bool
	// isDisplayNormalized and isWithoutLinePrefix prevent a decoded text from being decoded the same way again.
	isDisplayNormalized, isWithoutLinePrefix bool
}

// withKey returns the scope of a value that key names, although key is not its JSON key.
func (s scope) withKey(key keyword.Info) scope {
	return scope{
		key: key, rule: s.rule, label: key.Label, labelTopic: getLabelTopic(key), enclosingTopic: s.enclosingTopic,
		skipBuiltinRules: s.skipBuiltinRules, skipAllRules: s.skipAllRules, isArrayElement: s.isArrayElement,
	}
}

func getLabelTopic(key keyword.Info) keyword.Topic {
	if key.Label != keyword.CredentialLabel {
		return keyword.NoTopic
	}
	return key.Topic
}

// getRule returns the rule in the marker of a secret in this scope.
func (s scope) getRule() finding.RuleID { return cmp.Or(s.rule, finding.Key) }

// hasEvidence reports whether a string in this scope can be a secret without containing an anchor.
func (s *scope) hasEvidence() bool {
	return s.key.Strength > keyword.NotSecret || s.labelTopic|s.enclosingTopic != keyword.NoTopic || s.label == keyword.CommandLabel
}

// getMemberScope returns the scope of the member named key of an object.
func (s *scanner) getMemberScope(object scope, key keyword.Info) scope {
	member := scope{
		key:              key,
		label:            key.Label,
		labelTopic:       getLabelTopic(key),
		enclosingTopic:   max(object.enclosingTopic, object.labelTopic),
		skipBuiltinRules: object.skipBuiltinRules,
		skipAllRules:     object.skipAllRules || s.vocabulary.HasAllowedPaths() && s.vocabulary.IsAllowedPath(s.path),
		isName:           object.isName,
		isProperty:       object.isProperties,
		isProperties:     key.Has(keyword.Properties),
	}
	hasStrongerKey := key.Strength >= object.key.Strength && key.Strength >= keyword.Likely
	switch {
	case object.key.Strength == keyword.NotSecret && object.key.Has(keyword.Catalog):
		member.needsEvidence = !object.isArrayElement && !key.Has(keyword.Configured)
	case object.key.Strength == keyword.NotSecret || hasStrongerKey:
	case object.key.Strength < keyword.Certain && key.Label == keyword.IdentifierLabel && key.Strength == keyword.NotSecret:
	case key.Has(keyword.RecordID) && !object.key.Has(keyword.Configured) && object.rule != finding.Kubernetes:
	case object.isSchema && key.Schema == keyword.SampleKeyword:
		member.key = object.key
		member.needsEvidence = true
	case object.isSchema && key.Schema == keyword.ConstraintKeyword:
	case object.key.Strength > keyword.Weak || key.Role == keyword.ValueRole:
		member.inheritKey(object, key)
	case object.key.Has(keyword.Container) && !key.Has(keyword.Descriptive):
		member.inheritKey(object, key)
	}
	return member
}

// inheritKey applies the key of object to its member, whose own key is ownKey.
func (s *scope) inheritKey(object scope, ownKey keyword.Info) {
	s.key = object.key
	s.key.Traits &^= keyword.Cookie
	s.rule = object.rule
	s.isInherited = true
	s.isDescriptive = ownKey.Has(keyword.Descriptive)
	isCookieName := object.key.Has(keyword.Cookie) && ownKey.Role == keyword.NameRole
	if isCookieName || s.isDescriptive && object.key.Strength < keyword.Certain {
		s.key = keyword.Info{Strength: keyword.Weak}
	}
	isMetadata := s.isDescriptive && !ownKey.Has(keyword.Account) && object.rule != finding.Kubernetes
	isSchemaMember := object.isSchema && ownKey.Role != keyword.ValueRole
	s.needsEvidence = object.needsEvidence || isMetadata || isSchemaMember
}
