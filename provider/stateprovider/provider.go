// Package stateprovider expands ${state:NAME} to the path NAME in the state directory, so that stock components store
// their files in the same directory as this project's components on every operating system.
package stateprovider

import (
	"context"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/confmap"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const scheme = "state"

// NewFactory returns the factory of the state provider.
func NewFactory() confmap.ProviderFactory {
	return confmap.NewProviderFactory(func(set confmap.ProviderSettings) confmap.Provider {
		// The error of the stock component that uses the path would not name the remedy. This is only a warning,
		// because the user who validates a configuration may differ from the user who runs it.
		return provider{warnIfUnwritable: sync.OnceFunc(func() {
			if err := statedir.CheckWritable(); err != nil {
				set.Logger.Warn(err.Error())
			}
		})}
	})
}

type provider struct{ warnIfUnwritable func() }

func (p provider) Retrieve(_ context.Context, uri string, _ confmap.WatcherFunc) (*confmap.Retrieved, error) {
	path, err := statedir.ResolvePath(strings.TrimPrefix(uri, scheme+":"))
	if err != nil {
		return nil, err
	}
	p.warnIfUnwritable()
	// The resolver expands the returned value again, so each "$" is escaped.
	return confmap.NewRetrieved(strings.ReplaceAll(path, "$", "$$"))
}

func (provider) Scheme() string { return scheme }

func (provider) Shutdown(context.Context) error { return nil }
