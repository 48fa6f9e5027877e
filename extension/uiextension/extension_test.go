package uiextension

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
)

func TestFormatBaseURL(t *testing.T) {
	for endpoint, expected := range map[string]string{
		"localhost:0": "localhost", "0.0.0.0:4322": "localhost", ":4322": "localhost", "[::]:4322": "localhost", "[::1]:4322": "[::1]",
	} {
		assert.Equal(t, "http://"+expected+":99", formatBaseURL(false, endpoint, "127.0.0.1:99"))
	}
	assert.Equal(t, "https://ui.example:99", formatBaseURL(true, "ui.example:99", "192.0.2.1:99"))
}

func TestResolveToken(t *testing.T) {
	t.Setenv(tokenVariable, " ")
	assert.Len(t, new(Config).resolveToken(), 26, "a blank variable must not disable authentication")
	t.Setenv(tokenVariable, "from-variable\r\n")
	assert.Equal(t, "from-variable", new(Config).resolveToken())
	assert.Equal(t, "from-config", (&Config{Token: "from-config"}).resolveToken())
}

func TestUnusableEndpointDoesNotFailStart(t *testing.T) {
	cfg := createDefaultConfig().(*Config)
	cfg.Directory = t.TempDir()
	cfg.Server.NetAddr.Endpoint = "no port"
	var output strings.Builder
	e := &uiExtension{cfg: cfg, settings: componenttest.NewNopTelemetrySettings(), urlOutput: &output}
	require.NoError(t, e.Start(t.Context(), componenttest.NewNopHost()))
	require.NoError(t, e.Ready())
	assert.Empty(t, output.String())
	require.NoError(t, e.Shutdown(t.Context()))
}
