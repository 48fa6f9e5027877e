package dryrun

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// maxTempRootBytes keeps the socket path within the 103 bytes that every supported system allows.
const maxTempRootBytes = 70

// createTempDirectory creates the private directory for the configuration, the state and the socket.
func createTempDirectory() (string, error) {
	root := os.TempDir()
	if len(root) > maxTempRootBytes {
		root = "/tmp"
	}
	return os.MkdirTemp(root, "mcpdryrun")
}

// getSocketPath returns the Unix socket of the ingest API. Unlike a TCP port, it is known before the
// collector starts, and no other user can bind it or connect to it.
func getSocketPath(tempDirectory string) string { return filepath.Join(tempDirectory, "ingest.sock") }

func dialSocket(ctx context.Context, socketPath string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", socketPath)
}

// sendEvents posts events to the ingest API, which parses them, and returns when the pipelines have
// accepted them.
func sendEvents(ctx context.Context, socketPath string, events io.Reader) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+event.EventsPath, events)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-ndjson")
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dialSocket(ctx, socketPath) },
	}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("cannot send the events to the collector: %w", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusAccepted {
		return err
	}
	return fmt.Errorf("the collector rejected the events: %s", rawjson.Value(body).Get("error").Str())
}
