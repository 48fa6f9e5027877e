package literals

import (
	"regexp/syntax"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindRequired(t *testing.T) {
	for expression, expected := range map[string][]string{
		`EMP-\d{6}`:            {"EMP-"},
		`(?i)Badge \w+`:        {"badge "},
		`\b(?:foo|quux)_\w+`:   {"foo_", "quux_"},
		`\w+@example\.com`:     {"@example.com"},
		`id[xy]-(ab|cd)?\d`:    {"idx-", "idy-"},
		`(?:long-prefix)?\d+`:  nil,
		`(?:word)*x`:           nil,
		`abc|\d+`:              nil,
		`\d{3}-\d{4}`:          nil,
		`(?i)straße\d`:         nil,
		`(?:abcd){0,2}\s(xyz)`: {"xyz"},
	} {
		re, err := syntax.Parse(expression, syntax.Perl)
		require.NoError(t, err)
		assert.Equal(t, expected, FindRequired(re), expression)
	}
}
