package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/demo/sample"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// serveSampleRecording adds a synthetic day of runs to the recording, and keeps the web UI up until ctx ends.
func (env *environment) serveSampleRecording(ctx context.Context, output io.Writer) error {
	status, body := testharness.Post("http://"+env.ingestAddress+event.EventsPath, "application/json", sample.GenerateRecording(time.Now()))
	if status != http.StatusAccepted {
		return fmt.Errorf("the collector answered the sample recording with status %d: %s", status, body)
	}
	fmt.Fprintln(output, "\nThe recording now also has a synthetic day of runs. Ctrl-C stops the demo and deletes it.")
	fmt.Fprintf(output, "\n  Web UI: %s\n\n", env.uiURL)
	<-ctx.Done()
	return nil
}
