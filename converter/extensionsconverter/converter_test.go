package extensionsconverter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
)

func resolveConfig(t *testing.T, files ...string) (*confmap.Conf, error) {
	settings := confmap.ResolverSettings{
		ProviderFactories:  []confmap.ProviderFactory{yamlprovider.NewFactory()},
		ConverterFactories: []confmap.ConverterFactory{NewFactory()},
	}
	for _, file := range files {
		settings.URIs = append(settings.URIs, "yaml:"+file)
	}
	resolver, err := confmap.NewResolver(settings)
	require.NoError(t, err)
	return resolver.Resolve(t.Context())
}

func TestConvertMergesLists(t *testing.T) {
	conf, err := resolveConfig(t,
		"service: {extensions/b: [storage, auth], pipelines: {logs: {exporters: [nop]}}}",
		"service: {extensions/a: [storage], extensions/empty: }",
		"service: {extensions: [pprof]}")
	require.NoError(t, err)
	assert.Equal(t, map[string]any{
		"extensions": []any{"pprof", "storage", "auth"},
		"pipelines":  map[string]any{"logs": map[string]any{"exporters": []any{"nop"}}},
	}, conf.Get("service"))
}

func TestConvertWithoutNamedLists(t *testing.T) {
	conf, err := resolveConfig(t, "{extensions: {pprof: }, service: {pipelines: {}}}")
	require.NoError(t, err)
	assert.False(t, conf.IsSet(extensionsKey))
}

func TestConvertInvalidList(t *testing.T) {
	_, err := resolveConfig(t, "service: {extensions/a: {storage: true}}")
	assert.ErrorContains(t, err, "service::extensions/a must be a list")
}
