package fleet_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// writeLoopbackCertificate writes httptest's certificate and key, and returns a client that trusts them.
func writeLoopbackCertificate(t *testing.T) (certFile, keyFile string, client *http.Client) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	writePEM := func(blockType string, content []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: content}), 0o600))
		return path
	}
	return writePEM("CERTIFICATE", server.Certificate().Raw), writePEM("PRIVATE KEY", key), server.Client()
}

func TestHardenedIngest(t *testing.T) {
	t.Parallel()
	certFile, keyFile, client := writeLoopbackCertificate(t)
	token := testharness.NewToken(99)
	backend := testharness.StartMockOTLP(t)
	address := testharness.ReserveAddress(t)
	collector := (&testharness.Collector{
		Configs: []string{
			testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig, testharness.ResolveRepositoryPath("config", "hardened.yaml"), testharness.ResolveRepositoryPath("config", "backends", "otlp.yaml"),
		},
		Env: []string{
			"OTELCOL_MCP_INGEST_ENDPOINT=" + address, "OTELCOL_MCP_TOKEN=" + token + "\n",
			"OTELCOL_MCP_CERT_FILE=" + certFile, "OTELCOL_MCP_KEY_FILE=" + keyFile, "OTLP_ENDPOINT=" + backend.URL,
		},
		API: testharness.StartMockAPI(t), Address: address,
	}).Start(t)

	status, _ := testharness.Post(collector.GetURL()+event.EventsPath, "application/json", testharness.NewEvent(1, ""))
	assert.NotEqual(t, http.StatusAccepted, status, "plain HTTP")
	for _, authorization := range []string{"", "Bearer ", "Bearer " + testharness.NewToken(98)} {
		request, err := http.NewRequest(http.MethodPost, "https://"+address+event.EventsPath, strings.NewReader(testharness.NewEvent(1, "")))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {authorization}}
		response, err := client.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusUnauthorized, response.StatusCode)
	}

	mcptap := exec.Command(testharness.FindBinary(t, "mcptap"), "--endpoint", "https://"+address, "--ca-file", certFile, "--project", testharness.ProjectID, "--",
		"sh", "-c", `read request; echo '{"jsonrpc":"2.0","id":1,"result":{"content":[]}}'; cat`)
	mcptap.Env = append(os.Environ(), "MCPTAP_TOKEN="+token, statedir.Variable+"="+t.TempDir())
	stdin, err := mcptap.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, mcptap.Start())
	defer func() { assert.NoError(t, mcptap.Wait()) }()
	defer stdin.Close()
	_, err = stdin.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"forecast"}}` + "\n"))
	require.NoError(t, err)

	assert.Equal(t, "forecast", collector.API.WaitForEvents(t, 1)[0].Get("resource_name").Str())
	backend.WaitForSpans(t, 1)
	assert.Zero(t, collector.API.CountCopies(testharness.FormatEventID(1)))
	assert.NotContains(t, collector.ReadStateFiles()+collector.GetOutput(), token)
}
