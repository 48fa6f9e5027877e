package redactprocessor

import (
	"errors"

	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// Config is the configuration of the redact processor. The zero Config runs the built-in rules.
type Config struct {
	// Keys are additional key names whose values are masked.
	Keys []string `mapstructure:"keys"`
	// Patterns maps the name of each additional rule to its regular expression.
	Patterns map[string]string `mapstructure:"patterns"`
	// PII names the classes of personal data to mask.
	PII []string `mapstructure:"pii"`
	// Allow lists the keys and values that are never masked.
	Allow AllowConfig `mapstructure:"allow"`
	// DisabledRules names the rules to disable.
	DisabledRules []string `mapstructure:"disabled_rules"`
	// HashKey, if set, puts a keyed hash of each secret into its marker.
	HashKey configopaque.String `mapstructure:"hash_key"`
	// Drop removes whole events, or fields of them.
	Drop []DropRule `mapstructure:"drop"`
}

// AllowConfig lists the keys and values that are never masked.
type AllowConfig struct {
	// Keys are names, or dotted paths.
	Keys []string `mapstructure:"keys"`
	// Values are regular expressions.
	Values []string `mapstructure:"values"`
}

// DropRule removes the events that match all of its conditions. The conditions are glob patterns.
type DropRule struct {
	// Name labels the rule in counters. The default is "drop-" and its index.
	Name       string            `mapstructure:"name"`
	Method     string            `mapstructure:"method"`
	Tool       string            `mapstructure:"tool"`
	Server     string            `mapstructure:"server"`
	Client     string            `mapstructure:"client"`
	Attributes map[string]string `mapstructure:"attributes"`
	// Fields, if set, are removed instead of the event. They are dotted paths of AgentCat's names.
	Fields []string `mapstructure:"fields"`
}

// Validate returns an error for every invalid rule.
func (c *Config) Validate() error {
	_, _, err := c.compile()
	return err
}

func (c *Config) compile() (*redact.Redactor, []dropRule, error) {
	redactor, err := redact.New(redact.Options{
		Keys: c.Keys, Patterns: c.Patterns, PII: c.PII, AllowKeys: c.Allow.Keys, AllowValues: c.Allow.Values,
		Disabled: c.DisabledRules, HashKey: string(c.HashKey),
	})
	drops, dropErr := compileDropRules(c.Drop)
	return redactor, drops, errors.Join(err, dropErr)
}
