// Package finding collects what the redaction rules find in one record, and writes the markers.
package finding

import (
	"fmt"
	"slices"
)

// RuleID is the index of a rule in its RuleSet.
type RuleID uint16

// The rules that every RuleSet has.
const (
	NoRule RuleID = iota
	// TooLarge, TooDeep and Failure are the reasons to withhold a value.
	TooLarge
	TooDeep
	Failure
	PrivateKey
	JWT
	Key
	Authorization
	URLPassword
	Command
	SQL
	Kubernetes
	Assignment
	KnownSecret
	LikelySecret
	Echo
	// FirstRegisteredRule is the id of the first format, class of personal data or pattern.
	FirstRegisteredRule
)

const (
	// WithheldPrefix starts the rule name in the marker of a value that could not be scanned.
	WithheldPrefix = "withheld-"
	// DroppedName is the rule name in the marker of a text that a drop rule emptied.
	DroppedName = "dropped"
	// MaxRuleNameBytes is the length of the longest rule name.
	MaxRuleNameBytes = 64
)

var builtinNames = [FirstRegisteredRule]string{
	NoRule:        DroppedName,
	TooLarge:      WithheldPrefix + "too-large",
	TooDeep:       WithheldPrefix + "too-deep",
	Failure:       WithheldPrefix + "failure",
	PrivateKey:    "private-key",
	JWT:           "jwt",
	Key:           "key",
	Authorization: "authorization",
	URLPassword:   "url-password",
	Command:       "command",
	SQL:           "sql",
	Kubernetes:    "kubernetes-secret",
	Assignment:    "assignment",
	KnownSecret:   "known-secret",
	Echo:          "echo",
	LikelySecret:  "likely-secret",
}

// IsWithheld reports whether id is a reason to withhold a value.
func (id RuleID) IsWithheld() bool { return TooLarge <= id && id <= Failure }

// getPrecedence orders the rules that find the same range: those that recognize the secret itself
// precede those that use its context.
func (id RuleID) getPrecedence() int {
	if Key <= id && id < FirstRegisteredRule {
		return int(id) + 1<<16
	}
	return int(id)
}

// RuleSet contains the names of the rules. It is read-only once it is built.
type RuleSet struct {
	names      []string
	idsByName  map[string]RuleID
	isDisabled []bool
}

// NewRuleSet returns a set of the rules before FirstRegisteredRule.
func NewRuleSet() *RuleSet {
	set := &RuleSet{idsByName: make(map[string]RuleID, 320)}
	for _, name := range builtinNames {
		set.Register(name)
	}
	return set
}

// Register returns the id of the rule name, and adds the rule if it is new.
func (set *RuleSet) Register(name string) RuleID {
	id, isRegistered := set.idsByName[name]
	if !isRegistered {
		id = RuleID(len(set.names))
		set.idsByName[name] = id
		set.names = append(set.names, name)
		set.isDisabled = append(set.isDisabled, false)
	}
	return id
}

// IsReservedName reports whether name belongs to a rule before FirstRegisteredRule.
func IsReservedName(name string) bool { return slices.Contains(builtinNames[:], name) }

// Disable turns off the rule name.
func (set *RuleSet) Disable(name string) error {
	id := set.idsByName[name]
	if id <= Failure {
		return fmt.Errorf("disabled_rules: unknown rule %q; use the rule name from its marker", name)
	}
	set.isDisabled[id] = true
	return nil
}

// IsDisabled reports whether the rule id is turned off.
func (set *RuleSet) IsDisabled(id RuleID) bool { return set.isDisabled[id] }

// GetName returns the name of the rule id.
func (set *RuleSet) GetName(id RuleID) string { return set.names[id] }

// ListNames returns the sorted names of the rules that can be disabled.
func (set *RuleSet) ListNames() []string { return slices.Sorted(slices.Values(set.names[Failure+1:])) }
