// Package requiredprovider expands ${required:NAME} to the environment variable NAME, and fails start-up if it is
// unset or blank. With ${env:NAME} the collector would start and drop each batch on the backend's 401 response.
package requiredprovider

import (
	"context"
	"fmt"
	"os"
	"strings"

	"go.opentelemetry.io/collector/confmap"
)

const scheme = "required"

// NewFactory returns the factory of the required provider.
func NewFactory() confmap.ProviderFactory {
	return confmap.NewProviderFactory(func(confmap.ProviderSettings) confmap.Provider { return provider{} })
}

type provider struct{}

func (provider) Retrieve(_ context.Context, uri string, _ confmap.WatcherFunc) (*confmap.Retrieved, error) {
	name := strings.TrimPrefix(uri, scheme+":")
	// A secret read from a file often ends in a line break, which is invalid in an HTTP header.
	value := strings.TrimSpace(os.Getenv(name))
	if value == "" {
		return nil, fmt.Errorf("the environment variable %s must be set", name)
	}
	// The resolver expands the returned value again, so each "$" is escaped.
	return confmap.NewRetrieved(strings.ReplaceAll(value, "$", "$$"))
}

func (provider) Scheme() string { return scheme }

func (provider) Shutdown(context.Context) error { return nil }
