//go:build externalbuild

// Package externalbuild_test builds the product as its users do: from a git URL, outside the checkout, with no
// replace line and no workspace. Run it with `make externalbuild`.
package externalbuild_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

var commands = []string{"mcptap", "mcpguard", "mcpdryrun"}

// assertRedactedDelivery checks that one event from mcptap and one from an SDK reach the mock API and the OTLP
// backend without their secrets.
func assertRedactedDelivery(t *testing.T, o *origin, collector, mcptap, configDirectory string) {
	backend := testharness.StartMockOTLP(t)
	c := (&testharness.Collector{
		Binary: collector, API: testharness.StartMockAPI(t), Env: []string{"OTLP_ENDPOINT=" + backend.URL},
		Configs: []string{filepath.Join(configDirectory, "default.yaml"), filepath.Join(configDirectory, "backends", "otlp.yaml"), testharness.LoopbackConfig},
	}).Start(t)
	c.Send(testharness.NewEvent(1, "pears"))
	const wrappedCallScript = `echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"login","arguments":{"password":"quince-tree"}}}' |
		"$0" --endpoint "$1" --project "$2" -- sh -c 'read call; echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}"'`
	o.runCommand(t, t.TempDir(), "env", statedir.Variable+"="+t.TempDir(), "sh", "-c", wrappedCallScript, mcptap, c.GetURL(), testharness.ProjectID)

	backend.WaitForSpans(t, 2)
	backend.WaitForRecords(t, 2)
	exported := fmt.Sprint(c.API.WaitForEvents(t, 2)) + backend.GetBodies()
	assert.Contains(t, exported, "login")
	assert.NotContains(t, exported, testharness.NewToken(1))
	assert.NotContains(t, exported, "quince-tree")
}

func TestPublishedManifestAndGoInstall(t *testing.T) {
	o := publishCheckout(t)
	binDirectory := t.TempDir()
	o.env = append(o.env, "GOBIN="+binDirectory)
	for _, command := range commands {
		o.runCommand(t, binDirectory, "go", "install", modulePath+"/cmd/"+command+"@"+o.version)
		assert.Contains(t, o.runCommand(t, binDirectory, filepath.Join(binDirectory, command), "--version"), o.version)
	}
	manifest := testharness.ReadYAMLBlocks(t, testharness.ResolveRepositoryPath("docs", "custom-builds.md"))[0].Text
	for _, component := range listComponents(t) {
		assert.Contains(t, manifest, component)
	}
	manifest = regexp.MustCompile(modulePath+` v\S+`).ReplaceAllString(manifest, modulePath+" "+o.version)
	assertRedactedDelivery(t, o, o.buildCollector(t, manifest), filepath.Join(binDirectory, "mcptap"), filepath.Join(o.directory, "config"))
}

// listComponents returns the packages of the product's components, such as receiver/mcpreceiver.
func listComponents(t *testing.T) (components []string) {
	manifest, err := os.ReadFile(testharness.ResolveRepositoryPath("builder-config.yaml"))
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`import: `+modulePath+`/(\S+)`).FindAllStringSubmatch(string(manifest), -1) {
		components = append(components, match[1])
	}
	return components
}

// componentConfigs holds, for each component, the configuration that adds it to stockConfig.
var componentConfigs = map[string]string{
	"mcpreceiver":         `{receivers: {mcp: {ingest: {endpoint: "${env:INGEST_ADDRESS}"}}}, service::pipelines::logs::receivers: [mcp]}`,
	"redactprocessor":     `{processors: {redact: }, service::pipelines::logs::processors: [redact]}`,
	"guardprocessor":      `{processors: {mcp_guard: }, service::pipelines::logs::processors: [mcp_guard]}`,
	"fitprocessor":        `{processors: {fit: }, service::pipelines::logs::processors: [fit]}`,
	"journalconnector":    `{connectors: {journal: }, service::pipelines: {logs::exporters: [journal], logs/out: {receivers: [journal], exporters: [otlp_http]}}}`,
	"agentcatexporter":    `{exporters: {agentcat: {endpoint: "${env:API_URL}"}}, service::pipelines::logs::exporters: [otlp_http, agentcat]}`,
	"consoleexporter":     `{exporters: {mcp_console: }, service::pipelines::logs::exporters: [otlp_http, mcp_console]}`,
	"localfileexporter":   `{exporters: {file: {path: "${env:OTELCOL_MCP_STATE_DIR}/logs.jsonl", rotation: {max_backups: 1}}}, service::pipelines::logs::exporters: [otlp_http, file]}`,
	"posthogexporter":     `{exporters: {posthog: {endpoint: "${env:OTLP_URL}", api_key: test}}, service::pipelines::logs::exporters: [otlp_http, posthog]}`,
	"storeexporter":       `{exporters: {mcp_store: }, service::pipelines::logs::exporters: [otlp_http, mcp_store]}`,
	"uiextension":         `{extensions: {mcp_ui: {endpoint: "127.0.0.1:0"}}, service::extensions: [mcp_ui]}`,
	"metricsconnector":    `{connectors: {mcp_metrics: }, service: {pipelines: {traces: {receivers: [otlp], exporters: [mcp_metrics]}, metrics: {receivers: [mcp_metrics], exporters: [otlp_http]}}}}`,
	"stateprovider":       `exporters::otlp_http::headers: {state: "${state:files}"}`,
	"requiredprovider":    `exporters::otlp_http::endpoint: ${required:OTLP_URL}`,
	"receiverconverter":   `receivers: {}`,
	"extensionsconverter": `service::extensions/none: []`,
}

const stockConfig = `
receivers: {otlp: {protocols: {http: {endpoint: "${env:INGEST_ADDRESS}"}}}}
exporters: {otlp_http: {endpoint: "${env:OTLP_URL}"}}
service: {pipelines: {logs: {receivers: [otlp], exporters: [otlp_http]}}}
`

func TestStandaloneComponents(t *testing.T) {
	o := publishCheckout(t)
	for _, component := range listComponents(t) {
		t.Run(component, func(t *testing.T) {
			modules := map[string]string{
				"receiver": "{gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v1.73.0},",
				"exporter": "{gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.167.0},",
				"provider": "{gomod: go.opentelemetry.io/collector/confmap/provider/envprovider v1.73.0}," +
					"{gomod: go.opentelemetry.io/collector/confmap/provider/yamlprovider v1.73.0},",
			}
			modules[path.Dir(component)] += fmt.Sprintf("{gomod: %s %s, import: %[1]s/%[3]s}", modulePath, o.version, component)
			manifest := "dist: {name: alone, output_path: ./_build}\n"
			for kind, list := range modules {
				manifest += kind + "s: [" + list + "]\n"
			}
			require.Contains(t, componentConfigs, path.Base(component))
			c := (&testharness.Collector{
				Binary: o.buildCollector(t, manifest), API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t), Configs: []string{stockConfig, componentConfigs[path.Base(component)]},
			}).Start(t)
			if strings.HasPrefix(component, "receiver/") {
				c.Send(testharness.NewEvent(1, "pears"))
			} else {
				testharness.Post(c.GetURL()+"/v1/logs", "application/json", `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"body":{"stringValue":"pears"}}]}]}]}`)
			}
			assert.Contains(t, c.OTLP.WaitForRecords(t, 1)[0].Body().Str(), "pears")
			c.Stop()
		})
	}
}

func TestArchive(t *testing.T) {
	o := publishCheckout(t)
	extractDirectory := t.TempDir()
	o.runCommand(t, o.directory, "make", "dist", "PGO=off", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := fmt.Sprintf("otelcol-mcp_%s_%s_%s", o.version, runtime.GOOS, runtime.GOARCH)
	archive := filepath.Join(o.directory, "dist", name+".tar.gz")
	content, err := os.ReadFile(archive)
	require.NoError(t, err)
	checksums, err := os.ReadFile(filepath.Join(o.directory, "dist", "checksums.txt"))
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(content), name), string(checksums))

	o.runCommand(t, extractDirectory, "tar", "-xzf", archive)
	require.NoError(t, os.RemoveAll(o.directory))
	binDirectory := filepath.Join(extractDirectory, name, "bin")
	for _, command := range append(commands, "otelcol-mcp") {
		assert.Contains(t, o.runCommand(t, binDirectory, filepath.Join(binDirectory, command), "--version"), o.version)
	}
	assertRedactedDelivery(t, o, filepath.Join(binDirectory, "otelcol-mcp"), filepath.Join(binDirectory, "mcptap"), filepath.Join(extractDirectory, name, "config"))
}
