//go:build bench

package pipeline

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

var profileDirectory = flag.String("collector-profiles", "", "directory that receives a CPU profile of each otelcol-mcp process")

// profileConfig makes the collector write a CPU profile of its whole run to $PROFILE_PATH when it shuts down.
const profileConfig = `
extensions: {pprof: {endpoint: "127.0.0.1:0", save_to_file: "${env:PROFILE_PATH}"}}
service: {extensions/profile: [pprof]}
`

// startCollector starts the subject's collector. With -collector-profiles, otelcol-mcp writes its CPU profile there
// at the end of the benchmark.
func (s subject) startCollector(b *testing.B, api *testharness.MockAPI) *testharness.Collector {
	collector := &testharness.Collector{Binary: s.binary, Configs: s.configs, API: api}
	if *profileDirectory == "" || s.binary != "" {
		return collector.Start(b)
	}
	fileName := fmt.Sprintf("%s-%s.pprof", strings.ReplaceAll(b.Name(), "/", "-"), s.name)
	path, err := filepath.Abs(filepath.Join(*profileDirectory, fileName))
	require.NoError(b, err)
	collector.Configs = append([]string{profileConfig}, s.configs...)
	collector.Env = []string{"PROFILE_PATH=" + path}
	collector.Start(b)
	b.Cleanup(func() { collector.Stop() })
	return collector
}
