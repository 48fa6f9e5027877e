package stateprovider

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

func resolveConfig(t *testing.T) (*confmap.Conf, error) {
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs:              []string{`yaml:path: ${state:files/logs.jsonl}`},
		ProviderFactories: []confmap.ProviderFactory{yamlprovider.NewFactory(), NewFactory()},
	})
	require.NoError(t, err)
	return resolver.Resolve(t.Context())
}

func TestRetrieveDoesNotCreateDirectory(t *testing.T) {
	for _, name := range []string{"state", "with space #1", "a$$b"} {
		stateDirectory := filepath.Join(t.TempDir(), name)
		t.Setenv(statedir.Variable, stateDirectory)
		conf, err := resolveConfig(t)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(stateDirectory, "files", "logs.jsonl"), conf.Get("path"))
		assert.NoDirExists(t, stateDirectory)
	}
}

func TestRetrieveWithoutHomeDirectory(t *testing.T) {
	for _, variable := range []string{statedir.Variable, "XDG_STATE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, "")
	}
	_, err := resolveConfig(t)
	assert.ErrorContains(t, err, "set "+statedir.Variable)
}
