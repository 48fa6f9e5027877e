package dryrun

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	collectorName = "otelcol-mcp"
	// pollInterval is the delay between readiness probes, and between shutdown signals.
	pollInterval = 20 * time.Millisecond
	// terminateTimeout is the delay between SIGTERM and SIGKILL after a failed or cancelled run.
	terminateTimeout = 2 * time.Second
)

// collectorProcess is a running collector.
type collectorProcess struct {
	tree *process.Tree
	// logCopier is done when the collector's standard error has been copied to its end.
	logCopier sync.WaitGroup
}

// findCollector resolves collectorPath. If that is empty, it looks for collectorName in the directory
// of this executable and then on PATH.
func findCollector(collectorPath string) (string, error) {
	executablePath, err := os.Executable()
	if err == nil && collectorPath == "" {
		siblingPath, err := exec.LookPath(filepath.Join(filepath.Dir(executablePath), collectorName))
		if err == nil {
			return siblingPath, nil
		}
	}
	path, err := exec.LookPath(cmp.Or(collectorPath, collectorName))
	if err != nil {
		return "", fmt.Errorf("%w; set --collector to the collector binary", err)
	}
	return path, nil
}

// prepareEnvironment sets the variables that the collector inherits. tempDirectory becomes the state
// directory, so the operator's queues and pins are not accessed. The OTLP exporter variables are removed,
// because their TLS, header and compression settings would apply to the export of counters to the sink.
func prepareEnvironment(tempDirectory string) error {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if !strings.HasPrefix(name, "OTEL_EXPORTER_OTLP_") {
			continue
		}
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	return os.Setenv(statedir.Variable, tempDirectory)
}

// startCollector runs binaryPath with config, and copies its output to log. The caller must call terminate.
func startCollector(binaryPath, tempDirectory string, config configMap, log io.Writer) (*collectorProcess, error) {
	configYAML, err := yaml.Marshal(config)
	if err != nil {
		return nil, err
	}
	configPath := filepath.Join(tempDirectory, "config.yaml")
	if err := os.WriteFile(configPath, configYAML, 0o600); err != nil {
		return nil, err
	}
	if err := prepareEnvironment(tempDirectory); err != nil {
		return nil, err
	}
	logReader, logWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer logWriter.Close()
	collector := &collectorProcess{}
	collector.logCopier.Go(func() {
		defer logReader.Close()
		copyLog(log, logReader)
	})
	argv := wrapCommand(binaryPath, "--config", "file:"+configPath)
	collector.tree, err = process.StartWithStderr(argv, os.Stdin, logWriter, logWriter)
	return collector, err
}

// copyLog prefixes and escapes each line of source. The collector's log level does the filtering.
func copyLog(destination io.Writer, source io.Reader) {
	reader := bufio.NewReader(source)
	for {
		line, err := reader.ReadString('\n')
		line = strings.TrimRight(strings.ReplaceAll(line, "\t", " "), " \r\n")
		if line != "" {
			fmt.Fprintln(destination, "collector:", textenc.EscapeNonPrintable(line))
		}
		if err != nil {
			return
		}
	}
}

// waitUntilListening returns when socketPath accepts a connection. The collector starts receivers
// after all other components, so the pipelines are then ready.
func (c *collectorProcess) waitUntilListening(ctx context.Context, socketPath string) error {
	for {
		connection, err := dialSocket(ctx, socketPath)
		if err == nil {
			return connection.Close()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.tree.Exited():
			return fmt.Errorf("the collector did not start: exit status %d", c.tree.GetExitCode())
		case <-time.After(pollInterval):
		}
	}
}

// shutDown waits up to shutdownTimeout for a graceful shutdown, in which the processors flush their
// buffers and the collector then exports its counters. It repeats SIGINT, which the collector ignores
// until it has installed its handler; see wrapCommand.
func (c *collectorProcess) shutDown(ctx context.Context) error {
	timeout := time.After(shutdownTimeout)
	for {
		c.tree.Signal(os.Interrupt)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.tree.Exited():
			return nil
		case <-timeout:
			return nil
		case <-time.After(pollInterval):
		}
	}
}

// terminate stops any remaining process, and waits for the end of the log.
func (c *collectorProcess) terminate() {
	c.tree.Stop(terminateTimeout)
	c.logCopier.Wait()
}
