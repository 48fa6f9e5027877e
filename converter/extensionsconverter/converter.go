// Package extensionsconverter lets each configuration file enable its own extensions. A later service::extensions list
// replaces an earlier one, so each file uses a key service::extensions/NAME, and the converter merges the lists.
package extensionsconverter

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/confmap"
)

const extensionsKey = "service::extensions"

// NewFactory returns the factory of the extensions converter.
func NewFactory() confmap.ConverterFactory {
	return confmap.NewConverterFactory(func(confmap.ConverterSettings) confmap.Converter { return converter{} })
}

type converter struct{}

func (converter) Convert(_ context.Context, conf *confmap.Conf) error {
	service, _ := conf.Get("service").(map[string]any)
	namedListKeys := slices.DeleteFunc(slices.Sorted(maps.Keys(service)), func(key string) bool { return !strings.HasPrefix(key, "extensions/") })
	if len(namedListKeys) == 0 {
		return nil
	}
	var mergedIDs []any
	for _, key := range append([]string{"extensions"}, namedListKeys...) {
		ids, err := decodeExtensionIDs(service[key])
		if err != nil {
			return fmt.Errorf("service::%s must be a list of extensions: %w", key, err)
		}
		for _, id := range ids {
			if !slices.Contains(mergedIDs, any(id)) {
				mergedIDs = append(mergedIDs, id)
			}
		}
		conf.Delete("service::" + key)
	}
	return conf.Merge(confmap.NewFromStringMap(map[string]any{extensionsKey: mergedIDs}))
}

// decodeExtensionIDs decodes list with the Collector's own conversion rules.
func decodeExtensionIDs(list any) ([]string, error) {
	var decoded struct {
		IDs []string `mapstructure:"ids"`
	}
	err := confmap.NewFromStringMap(map[string]any{"ids": list}).Unmarshal(&decoded)
	return decoded.IDs, err
}
