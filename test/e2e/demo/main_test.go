package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/notes"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestMain(m *testing.M) {
	notes.ServeIfRequested()
	os.Exit(m.Run())
}

func TestDemoOutput(t *testing.T) {
	var output strings.Builder
	require.NoError(t, runDemo(t.Context(), &output, false))
	assert.Regexp(t, `the agent sent .*"password":"quince-.*\n +left the collector .*"password":"\[REDACTED`, output.String())
	assert.Regexp(t, `mcptap(?s:.*)left the collector .*access_token=\[REDACTED`, output.String())
	assert.Contains(t, output.String(), "recorded as intent   Importing old notes")
}

func TestDemoKeepsRunning(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var output testharness.SyncBuffer
	result := make(chan error, 1)
	go func() { result <- runDemo(ctx, &output, true) }()
	testharness.WaitUntil(t, "the URL", func() bool { return testharness.FindUIURL(output.String()) != "" || len(result) > 0 })
	securityURL := strings.Replace(testharness.FindUIURL(output.String()), "/?", "/security?", 1)
	testharness.WaitUntil(t, "the sample's credential", func() bool {
		response, err := http.Get(securityURL) //nolint:gosec // the demo's own collector
		require.NoError(t, err, output.String())
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return strings.Contains(string(page), "memory.create_entities")
	})
	cancel()
	assert.NoError(t, <-result)
}
