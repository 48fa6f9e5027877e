package stdioproxy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestResolveIdentity(t *testing.T) {
	environment := map[string]string{resourceAttributesVariable: " team = a%2Cb+c ,service.name=third,,load=50%,query=a=b,broken"}
	getenv := func(name string) string { return environment[name] }
	resolved, err := resolveIdentity("", getenv)
	require.ErrorContains(t, err, "item 6 of OTEL_RESOURCE_ATTRIBUTES")
	assert.Equal(t, identity{
		name:     "third",
		resource: []event.Pair{{Key: "team", Value: "a,b+c"}, {Key: "load", Value: "50%"}, {Key: "query", Value: "a=b"}},
	}, resolved)

	environment[serviceNameVariable] = "second"
	for name, expected := range map[string]string{"": "second", "first": "first"} {
		resolved, _ = resolveIdentity(name, getenv)
		assert.Equal(t, expected, resolved.name)
	}
}
