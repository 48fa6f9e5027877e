package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestServerFlagsAreNotParsed(t *testing.T) {
	for _, args := range [][]string{{"--", "npx", "--version", "--"}, {"npx", "--version", "--"}} {
		options, err := parseOptions(args)
		require.NoError(t, err)
		assert.Equal(t, []string{"npx", "--version", "--"}, options.proxy.Command)
		assert.False(t, options.showVersion)
	}
}

func TestFlagOverridesEnvironment(t *testing.T) {
	environmentProjectID := "proj_" + strings.Repeat("1", 27)
	flagProjectID := "proj_" + strings.Repeat("2", 27)
	t.Setenv(event.ProjectVariable, environmentProjectID+"\n")
	options, err := parseOptions([]string{"server"})
	require.NoError(t, err)
	assert.Equal(t, environmentProjectID, options.proxy.ProjectID)
	options, err = parseOptions([]string{"--project", flagProjectID, "server"})
	require.NoError(t, err)
	assert.Equal(t, flagProjectID, options.proxy.ProjectID)
}

func TestParseOptionsErrors(t *testing.T) {
	for expectedError, args := range map[string][]string{
		"specify the server's command":           {"--"},
		"unknown option --endpiont":              {"--endpiont", "x", "server"},
		"--project and its value must be":        {"--project proj_1", "server"},
		"--project or AGENTCAT_PROJECT_ID must":  {"--project", "proj_1", "server"},
		"must be a URL that starts with http://": {"--endpoint", "collector.example:4320", "server"},
		"without ? or #":                         {"--endpoint", "http://localhost?a=1", "server"},
		"--inject":                               {"--inject", "context,sesion_id", "server"},
		"--key-file requires --cert-file":        {"--key-file", "key.pem", "server"},
		"--sdk-reports must be auto, yes or no":  {"--sdk-reports", "maybe", "server"},
		"requires --inject context":              {"--context-description", "Why", "server"},
		"--grace must be positive":               {"--grace", "0s", "server"},
	} {
		_, err := parseOptions(args)
		assert.ErrorContains(t, err, expectedError)
	}
}

func TestDisabledSkipsValidation(t *testing.T) {
	for _, value := range []string{"false", " FALSE ", "0"} {
		t.Setenv(enabledVariable, value)
		options, err := parseOptions([]string{"--project", "broken", "server"})
		require.NoError(t, err)
		assert.True(t, options.isDisabled)
	}
}
