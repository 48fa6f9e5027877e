package redactprocessor

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

func TestConfigValidate(t *testing.T) {
	for yaml, expected := range map[string]string{
		`patterns: {staff: "("}`:                     "patterns::staff: error parsing regexp",
		`pii: [mail]`:                                `pii[0] must be email, card, phone, ip or iban, got "mail"`,
		`disabled_rules: [nope]`:                     `disabled_rules: unknown rule "nope"`,
		`hash_key: short`:                            "hash_key: must have at least 16 bytes",
		`pattern: {}`:                                "invalid keys: pattern",
		`drop: [{tools: a}]`:                         "invalid keys: tools",
		`drop: [{method: ping}, {}]`:                 "drop::1: has no condition",
		`drop: [{tool: "[a"}]`:                       `drop::0: tool: "[a" is not a valid glob pattern`,
		`drop: [{tool: a, fields: []}]`:              "drop::0: fields: must not be empty",
		`drop: [{tool: a, fields: [result]}]`:        `drop::0: fields: "result" is not a field`,
		`drop: [{tool: a, fields: [id]}]`:            `"id" cannot be dropped`,
		`drop: [{tool: a, fields: ["response..a"]}]`: "has an empty path segment",
	} {
		_, err := parseConfig(t, yaml)
		assert.ErrorContains(t, err, expected)
	}
}

func TestReadmeExamples(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\nprocessors:\n  redact:\n(.*?)```").FindAllSubmatch(readme, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		_, err := parseConfig(t, string(example[1]))
		assert.NoError(t, err)
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| [A-Z].*\\| `.*` \\|$").FindAllSubmatch(readme, -1) {
		assert.Contains(t, redact.GetBuiltin().ListRules(), string(row[1]))
	}
}
