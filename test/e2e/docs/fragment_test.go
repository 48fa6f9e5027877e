package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

type section = map[string]any

var componentKinds = []string{"receivers", "processors", "exporters", "connectors", "extensions"}

// userBackendConfig defines the exporter that a fragment may reference without defining it.
const userBackendConfig = `exporters::otlp_http::endpoint: http://127.0.0.1:1`

// checkConfig accepts a complete configuration, or a fragment that is valid when merged over a shipped
// one. The collector validates each component that a file defines, whether or not a pipeline uses it.
func checkConfig(t *testing.T, text string, block section) error {
	const withoutPipelines = "service:"
	if block["service"] != nil && validateConfigs(t, readFile(t, "config/default.yaml"), withoutPipelines, userBackendConfig, text) == nil {
		return nil
	}
	qualified := section{}
	for key, settings := range block {
		componentType, _, _ := strings.Cut(key, "/")
		if kind := getComponentKind(t, componentType); kind != "" {
			key = kind + "::" + key
		}
		qualified[key] = settings
	}
	fragment, err := yaml.Marshal(qualified)
	require.NoError(t, err)

	// A fragment that modifies a component of another shipped file is merged after that file.
	configs := []string{readFile(t, "config/default.yaml")}
	fragmentIDs := listComponentIDs(t, text)
	defaultIDs := listComponentIDs(t, configs[0])
	isModifiedOverlayComponent := func(id string) bool {
		return strings.Contains(id, "/") && slices.Contains(fragmentIDs, id) && !slices.Contains(defaultIDs, id)
	}
	for _, path := range findFiles(t, `^config/.*\.yaml$`) {
		shipped := readFile(t, path)
		if slices.ContainsFunc(listComponentIDs(t, shipped), isModifiedOverlayComponent) {
			configs = append(configs, shipped)
		}
	}
	return validateConfigs(t, append(configs, userBackendConfig, string(fragment))...)
}

func listComponentIDs(t *testing.T, text string) (ids []string) {
	var config section
	require.NoError(t, yaml.Unmarshal([]byte(text), &config))
	for _, kind := range componentKinds {
		defined, _ := config[kind].(section)
		for id := range defined {
			ids = append(ids, id)
		}
	}
	return ids
}

var componentIndex struct {
	sync.Once
	kindByType map[string]string
}

// getComponentKind returns the section that a type of component belongs in, or "".
func getComponentKind(t *testing.T, componentType string) string {
	componentIndex.Do(func() {
		listing, err := exec.Command(testharness.FindBinary(t, "otelcol-mcp"), "components").Output()
		require.NoError(t, err)
		var componentsByKind section
		require.NoError(t, yaml.Unmarshal(listing, &componentsByKind))
		componentIndex.kindByType = map[string]string{}
		for _, kind := range componentKinds {
			for _, component := range componentsByKind[kind].([]any) {
				componentIndex.kindByType[component.(section)["name"].(string)] = kind
			}
		}
	})
	return componentIndex.kindByType[componentType]
}

// requiredVariablePattern matches a reference to an environment variable that has no default.
var requiredVariablePattern = regexp.MustCompile(`\$\{(?:env:|required:)?(\w+)\}`)

func validateConfigs(t *testing.T, configs ...string) error {
	cmd := exec.Command(testharness.FindBinary(t, "otelcol-mcp"), "validate")
	cmd.Env = append(os.Environ(), statedir.Variable+"="+t.TempDir())
	for _, config := range configs {
		cmd.Args = append(cmd.Args, "--config", "yaml:"+config)
		for _, match := range requiredVariablePattern.FindAllStringSubmatch(config, -1) {
			cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%s", match[1], getPlaceholderValue(match[1])))
		}
	}
	return runCommand(cmd)
}

func getPlaceholderValue(variable string) string {
	switch variable[strings.LastIndexByte(variable, '_')+1:] {
	case "ENDPOINT", "URL", "UPSTREAM":
		return "http://127.0.0.1:1"
	case "BROKERS", "ADDRESS":
		return "127.0.0.1:1"
	}
	return testharness.ProjectID // also long enough for a key
}
