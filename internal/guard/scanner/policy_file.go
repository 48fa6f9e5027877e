package scanner

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/policy"
)

// LoadPolicy reads severities and waivers from the YAML file at path. An empty path yields the zero Policy.
func LoadPolicy(path string) (*policy.Policy, error) {
	filePolicy := new(policy.Policy)
	if path == "" {
		return filePolicy, nil
	}
	settings, err := readSettings(path)
	if err == nil {
		err = filePolicy.AddSettings(settings)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return filePolicy, nil
}

func readSettings(path string) (settings policy.Settings, err error) {
	text, err := readFile(path)
	if err != nil {
		return settings, err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	err = decoder.Decode(&settings)
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		return settings, fmt.Errorf("%s; expected severity (a map) and waivers (a list of rule, name, hash and reason)", typeErr.Errors[0])
	}
	if errors.Is(err, io.EOF) {
		return settings, nil
	}
	return settings, err
}
