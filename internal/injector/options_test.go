package injector

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseOptions(t *testing.T) {
	options, err := ParseOptions(" Context, session-id,", "agent_id get_more_tools", "")
	require.NoError(t, err)
	assert.Equal(t, allOptions, options)
	_, err = ParseOptions("intent")
	assert.ErrorContains(t, err, `"intent": the choices are context, session_id`)
}
