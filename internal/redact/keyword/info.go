// Package keyword classifies names, in any case style and in many languages, by what they say about
// their value: JSON keys, attribute keys, variables, flags, column headers and labels in prose.
package keyword

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// Strength is the confidence that the value of a name is a secret.
type Strength uint8

// The strengths, in ascending order.
const (
	NotSecret Strength = iota
	// Weak names, such as "key" or "token_type", require a value that looks random.
	Weak
	// Ambiguous names, such as "signature", have a secret value in data but mostly not in source code.
	Ambiguous
	// Likely names, such as "token", also name other things in source code.
	Likely
	// Certain names, such as "password", name nothing else.
	Certain
)

// Topic is the evidence that a name gives for a secret nearby, whether or not that is its own value.
type Topic uint8

// The topics, in ascending order.
const (
	NoTopic Topic = iota
	// AccessTopic words, such as "login" or "session", occur where credentials are used.
	AccessTopic
	// KeyTopic words, such as "key", have other meanings too.
	KeyTopic
	// SecretTopic words, such as "token", name a generated credential.
	SecretTopic
	// PasswordTopic words name a credential that a person may have chosen.
	PasswordTopic
)

// Label is what a name says about the value that directly follows it.
type Label uint8

// The labels.
const (
	// NoLabel means that the value has no name.
	NoLabel Label = iota
	// UnrelatedLabel is any name that is in no other class.
	UnrelatedLabel
	// GenericLabel names, such as "value" or "text", leave the meaning to the context.
	GenericLabel
	// CommandLabel names have a command line as their value.
	CommandLabel
	// SubjectLabel names, such as "user" or "host", identify what a credential is for.
	SubjectLabel
	// IdentifierLabel names, such as "request_id" or "sha256", have a value that looks random but is public.
	IdentifierLabel
	// CredentialLabel names have a Topic that applies to their own value.
	CredentialLabel
)

// Role is what a JSON member means to the other members of its object, or to the record.
type Role uint8

// The roles.
const (
	NoRole Role = iota
	// NameRole and ValueRole are the two members of {"name": "password", "value": "…"}.
	NameRole
	ValueRole
	// HintRole is NameRole for keys that mostly have other values, so only a Certain name counts.
	HintRole
	// TargetRole and TextRole are the element that a browser tool fills in, and the text that it types.
	TargetRole
	TextRole
	// KindRole and DataRole are the members of a Kubernetes Secret.
	KindRole
	DataRole
	// CommandRole names the program of an argument list.
	CommandRole
	// ColumnsRole names the columns of the rows that follow.
	ColumnsRole
	// KeyPartRole is a private member of a JSON Web Key.
	KeyPartRole
	// CallRole is the arguments or the tool name of a call.
	CallRole
)

// SchemaKeyword is the meaning of a key in a JSON Schema.
type SchemaKeyword uint8

// The meanings.
const (
	NotSchemaKeyword SchemaKeyword = iota
	// ConstraintKeyword describes the value, as "type" does.
	ConstraintKeyword
	// SampleKeyword contains a value, as "default" does.
	SampleKeyword
)

// Trait is a set of further properties of a name.
type Trait uint32

// The traits.
const (
	// Password names a secret that can be any text.
	Password Trait = 1 << iota
	// Cookie names a list of cookies.
	Cookie
	// Token names a secret, except among the members that HasOtherMeaning searches for.
	Token
	// AcceptsHex lets a Weak name have a hexadecimal secret or a UUID, which otherwise is an id.
	AcceptsHex
	// Idempotency means that a UUID identifies a request, as under "ClientToken".
	Idempotency
	// Resource is set for the names, such as "secret" by itself, whose value can be the name of a stored secret.
	Resource
	// Count means that a number is a count, as in "max_token".
	Count
	// Container applies a Weak name to the members of an object too.
	Container
	// Descriptive names, such as "type" and "user", describe a secret from inside its container.
	Descriptive
	// Account is the subset of Descriptive that identifies an account.
	Account
	// RecordID names, such as "id" and "version", are not secret inside the container of a secret either.
	RecordID
	// QueryOnly names are secret only in the query of a URL.
	QueryOnly
	// WorkingDirectory is set for PWD, which is a password unless it is a path.
	WorkingDirectory
	// Properties is set for the JSON Schema keywords whose members are schemas.
	Properties
	// Catalog is set for the objects, such as "icons" and "counts", that have a fact about each field under the field's name.
	Catalog
	// Configured is set for the names in the operator's keys option.
	Configured
	// Allowed is set for the names in the operator's allow list.
	Allowed
)

// Info is the classification of a name.
type Info struct {
	Strength Strength
	Topic    Topic
	Label    Label
	Role     Role
	Schema   SchemaKeyword
	Traits   Trait
}

// PasswordInfo is the classification of a position that only a password can have.
var PasswordInfo = Info{Strength: Certain, Topic: PasswordTopic, Label: CredentialLabel, Traits: Password}

// Has reports whether the name has trait.
func (info Info) Has(trait Trait) bool { return info.Traits&trait != 0 }

// AcceptsRandom reports whether value is a secret under a Weak name.
func (info Info) AcceptsRandom(value string) bool {
	return shape.LooksRandom(value) && (info.Has(AcceptsHex) || !shape.IsHexID(strings.TrimPrefix(value, "0x"))) && !shape.HasIDPrefix(value) &&
		!shape.IsPath(value) && !shape.IsPattern(value) && !shape.IsExpression(value) &&
		!shape.IsCompositeKey(value) && !shape.IsFileOrHostName(value)
}

// AcceptsNumber reports whether number is a secret under the name.
func (info Info) AcceptsNumber(number string) bool {
	if info.Has(Configured) {
		return true
	}
	return !info.Has(Count) && (info.Strength == Certain || len(number) >= 4 && lex.Digits.MatchesAll(number))
}

// otherMeaningMembers are, for each name with several meanings, the members of the objects in which it
// is not a credential: the tokens of language models, lexers, ledgers and design systems, the keys
// of issues, files and messages, and so on.
var otherMeaningMembers = map[string][]string{
	"token": strings.Fields(`logprob prob" logit offset" "position" "pos" "lemma" "score" "column" "line" "symbol" "decimals" "chain "balance"
		"amount" "price" "# px" rem"`),
	"key": strings.Fields(`"rule" "severity" "summary" "title" "component "node_id" "nodeId" "file_key" "thumbnail "size" "etag" "line"
		"doc_count" "partition" "offset" "topic" "children" "parent "contentType" "content_type" "filename"`),
	"pass":          strings.Fields(`"fail "skip "holder" "grade" "score" "total" "seat" "valid`),
	"pin":           strings.Fields(`"mode" "gpio "board" "direction" "voltage"`),
	"mnemonic":      strings.Fields(`"operand "opcode"`),
	"auth":          strings.Fields(`"amount" "currency"`),
	"authorization": strings.Fields(`"amount" "currency" "payer" "claim`),
	"cookie":        strings.Fields(`"qty" "quantity" "price"`),
	"signature":     strings.Fields(`"slot" "block "stack "crash "severity" "rule" "parameters" "returns"`),
}

// HasOtherMeaning reports whether the JSON member name, whose value is at offset, is in an object in
// which it does not name a credential.
func HasOtherMeaning(name, text string, offset int) bool {
	members := otherMeaningMembers[name]
	if members == nil {
		return false
	}
	before := lex.PeekBack(text, offset, lex.MaxLookBack)
	after, _, _ := strings.Cut(lex.Peek(text, offset, lex.MaxLookBack), "}")
	return lex.HasAnySubstring(text[offset-len(before)+strings.LastIndexByte(before, '{')+1:offset+len(after)], members...)
}

// WithOtherMeaning returns the classification of a name for which HasOtherMeaning is true. A value
// that looks random is still masked, unless the other meaning is an identifier.
func (info Info) WithOtherMeaning() Info {
	if info.Strength >= Likely {
		return Info{Strength: Weak, Label: UnrelatedLabel}
	}
	return Info{Label: IdentifierLabel, Role: info.Role}
}
