package requiredprovider

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
)

func resolveConfig(t *testing.T, value string) (*confmap.Conf, error) {
	t.Setenv("VENDOR_KEY", value)
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs:              []string{`yaml:{standalone: "${required:VENDOR_KEY}", embedded: "Bearer ${required:VENDOR_KEY}"}`},
		ProviderFactories: []confmap.ProviderFactory{yamlprovider.NewFactory(), NewFactory()},
	})
	require.NoError(t, err)
	return resolver.Resolve(t.Context())
}

func TestRetrieveLiteralString(t *testing.T) {
	for _, value := range []string{"plum", "0123", "true", "[a, b]", "a: b #c", "a$b$$c", "${required:OTHER}"} {
		conf, err := resolveConfig(t, " "+value+"\r\n")
		require.NoError(t, err, value)
		assert.Equal(t, map[string]any{"standalone": value, "embedded": "Bearer " + value}, conf.ToStringMap())
	}
}

func TestRetrieveMissingVariable(t *testing.T) {
	for _, value := range []string{"", " \n"} {
		_, err := resolveConfig(t, value)
		assert.ErrorContains(t, err, "VENDOR_KEY must be set")
	}
}
