//go:build unix

package dryrun

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

func TestMain(m *testing.M) {
	process.RunIfWatchdog()
	if slices.Contains(os.Args, "--config") {
		runSlowCollector()
		return
	}
	os.Exit(m.Run())
}

// runSlowCollector listens before it installs its signal handler, as the collector does, with a longer delay.
func runSlowCollector() {
	listener, err := net.Listen("unix", getSocketPath(os.Getenv(statedir.Variable)))
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	time.Sleep(500 * time.Millisecond)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	<-signals
	fmt.Fprintln(os.Stderr, "flushed")
}

func TestShutdownBeforeSignalHandler(t *testing.T) {
	t.Setenv(statedir.Variable, "")
	tempDirectory, err := createTempDirectory()
	require.NoError(t, err)
	defer os.RemoveAll(tempDirectory)
	binaryPath, err := os.Executable()
	require.NoError(t, err)

	var log strings.Builder
	collector, err := startCollector(binaryPath, tempDirectory, nil, &log)
	require.NoError(t, err)
	assert.NoError(t, collector.waitUntilListening(t.Context(), getSocketPath(tempDirectory)))
	assert.NoError(t, collector.shutDown(t.Context()))
	collector.terminate()
	assert.Contains(t, log.String(), "collector: flushed\n")
}
