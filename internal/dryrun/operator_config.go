package dryrun

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/envprovider"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
)

// operatorConfig is the result of merging the operator's --config arguments.
type operatorConfig struct {
	// unexpanded keeps its ${…} references, which the collector resolves.
	unexpanded *confmap.Conf
	expanded   *confmap.Conf
	pipelines  map[string]pipeline
}

type pipeline struct {
	Receivers  []string `mapstructure:"receivers"`
	Processors []string `mapstructure:"processors"`
	Exporters  []string `mapstructure:"exporters"`
}

// emptyProvider resolves every URI of its scheme to an empty string, so that a dry run needs no vendor credentials.
type emptyProvider string

func (emptyProvider) Retrieve(context.Context, string, confmap.WatcherFunc) (*confmap.Retrieved, error) {
	return confmap.NewRetrieved("")
}

func (p emptyProvider) Scheme() string { return string(p) }

func (emptyProvider) Shutdown(context.Context) error { return nil }

func (p emptyProvider) newFactory() confmap.ProviderFactory {
	return confmap.NewProviderFactory(func(confmap.ProviderSettings) confmap.Provider { return p })
}

func loadConfig(ctx context.Context, uris []string) (*operatorConfig, error) {
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs: uris, DefaultScheme: "env",
		ProviderFactories: []confmap.ProviderFactory{
			envprovider.NewFactory(), fileprovider.NewFactory(), yamlprovider.NewFactory(),
			emptyProvider("required").newFactory(), emptyProvider("state").newFactory(),
		},
	})
	if err != nil {
		return nil, err
	}
	expanded, err := resolver.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	c := &operatorConfig{unexpanded: resolver.UnexpandedConf(), expanded: expanded}
	pipelines, err := expanded.Sub("service::pipelines")
	if err == nil {
		err = pipelines.Unmarshal(&c.pipelines)
	}
	if err != nil {
		return nil, fmt.Errorf("service::pipelines: %w", err)
	}
	return c, nil
}

// getSetting returns the value at key with its references unexpanded, unless key itself is inside a reference.
func (c *operatorConfig) getSetting(key string) any {
	if c.unexpanded.IsSet(key) {
		return c.unexpanded.Get(key)
	}
	return c.expanded.Get(key)
}

func hasType(id, componentType string) bool {
	return id == componentType || strings.HasPrefix(id, componentType+"/")
}

func (c *operatorConfig) isConnector(id string) bool { return c.expanded.IsSet("connectors::" + id) }

// selectReceiver returns the receiver whose pipelines get the events: requestedID or, if that is empty,
// the only mcp receiver or the one named mcp.
func (c *operatorConfig) selectReceiver(requestedID string) (string, error) {
	var receiverIDs []string
	for _, p := range c.pipelines {
		receiverIDs = append(receiverIDs, p.Receivers...)
	}
	slices.Sort(receiverIDs)
	receiverIDs = slices.DeleteFunc(slices.Compact(receiverIDs), c.isConnector)
	mcpReceiverIDs := slices.DeleteFunc(slices.Clone(receiverIDs), func(id string) bool { return !hasType(id, "mcp") })
	hasDefault := len(mcpReceiverIDs) == 1 || slices.Contains(mcpReceiverIDs, "mcp")
	switch {
	case len(receiverIDs) == 0:
		return "", errors.New("no pipeline has a receiver; pass the same --config flags as to the collector")
	case slices.Contains(receiverIDs, requestedID):
		return requestedID, nil
	case requestedID == "" && hasDefault:
		return mcpReceiverIDs[0], nil
	}
	return "", fmt.Errorf("--receiver must be one of: %s", strings.Join(receiverIDs, ", "))
}
