// Package ingest tests the ingest API of the built collector.
package ingest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const authConfig = `{receivers::mcp::ingest::auth::authenticator: bearertokenauth, service::extensions/test: [bearertokenauth]}`

// startCollector runs the shipped default configuration, with overrides.
func startCollector(t *testing.T, overrides ...string) *testharness.Collector {
	configs := append([]string{testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig}, overrides...)
	return (&testharness.Collector{Configs: configs, API: testharness.StartMockAPI(t)}).Start(t)
}

// postEvent sends body with one header on a new connection, and returns the status, or 0, and the response or error.
func postEvent(collector *testharness.Collector, body, headerName, headerValue string) (int, string) {
	request, err := http.NewRequest(http.MethodPost, collector.GetURL()+event.EventsPath, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer plum")
	request.Header.Set(headerName, headerValue)
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func TestContentTypes(t *testing.T) {
	collector := startCollector(t)
	for contentType, expected := range map[string]int{
		"application/json; charset": 202, "application/json; charset=a; charset=b": 202, "application/json, application/json": 202,
		"application/json charset=utf-8": 202, "Application/X-NDJSON;;": 202, "text/plain; a=json": 415, "": 415,
	} {
		status, _ := postEvent(collector, "{}", "Content-Type", contentType)
		assert.Equal(t, expected, status, contentType)
	}
}

func TestHostAndOrigin(t *testing.T) {
	for name, c := range map[string]struct {
		configs            []string
		accepted, rejected []string
	}{
		"loopback": {
			accepted: []string{"localhost:1", "[::1]", "host.docker.internal:4320", "http://localhost:6274"},
			rejected: []string{"rebound.example:4320", "collector", "https://rebound.example", "null://"},
		},
		"container": {
			configs:  []string{`receivers::mcp::ingest::endpoint: "0.0.0.0:${env:INGEST_PORT}"`},
			accepted: []string{"otelcol-mcp:4320", "otelcol.monitoring.svc", "otelcol.monitoring.svc.cluster.local.:4320"},
			rejected: []string{"rebound.example", "http://otelcol-mcp:4320"},
		},
		"authenticated": {
			configs:  []string{authConfig, "extensions::bearertokenauth::token: plum"},
			accepted: []string{"collector.example.com"},
			rejected: []string{"https://rebound.example"},
		},
		"lists": {
			configs:  []string{`receivers::mcp::ingest: {allowed_hosts: ["*.team.example"], allowed_origins: ["https://a.example"], cors: {allowed_origins: ["https://b.example"]}}`},
			accepted: []string{"a.team.example", "https://a.example", "https://b.example"},
			rejected: []string{"host.docker.internal", "https://c.example"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			address := testharness.ReserveAddress(t)
			_, port, _ := strings.Cut(address, ":")
			collector := &testharness.Collector{Address: address, Env: []string{"INGEST_PORT=" + port}, API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t)}
			collector.Configs = append([]string{testharness.StandardConfig}, c.configs...)
			collector.Start(t)
			for _, value := range c.accepted {
				status, response := postEvent(collector, "{}", selectHeader(value), value)
				assert.Equal(t, http.StatusAccepted, status, response)
			}
			for _, value := range c.rejected {
				status, response := postEvent(collector, "{}", selectHeader(value), value)
				assert.Equal(t, http.StatusForbidden, status, value)
				assert.Contains(t, response, "ingest::allowed_"+strings.ToLower(selectHeader(value)))
			}
		})
	}
}

func selectHeader(value string) string {
	if strings.Contains(value, "://") {
		return "Origin"
	}
	return "Host"
}

func TestReloadRefusesNoRequest(t *testing.T) {
	collector := startCollector(t)
	var eventCount atomic.Int64
	var isStopped atomic.Bool
	var senders sync.WaitGroup
	for range 2 {
		senders.Go(func() {
			for !isStopped.Load() {
				status, response := postEvent(collector, testharness.NewEvent(int(eventCount.Add(1)), "pears"), "User-Agent", "test")
				if !assert.Equal(t, http.StatusAccepted, status, response) {
					return
				}
			}
		})
	}
	for range 3 {
		collector.Reload()
	}
	isStopped.Store(true)
	senders.Wait()
	require.Positive(t, eventCount.Load())
	collector.API.WaitForEvents(t, int(eventCount.Load()))
}

func TestReloadAppliesNewToken(t *testing.T) {
	configPath := filepath.Join(t.TempDir(), "token.yaml")
	writeToken := func(token string) {
		require.NoError(t, os.WriteFile(configPath, []byte("extensions::bearertokenauth::token: "+token), 0o600))
	}
	writeToken("plum")
	collector := startCollector(t, configPath, authConfig)
	writeToken("pear")
	collector.Reload()
	for token, expected := range map[string]int{"plum": http.StatusUnauthorized, "pear": http.StatusAccepted} {
		status, _ := postEvent(collector, "{}", "Authorization", "Bearer "+token)
		assert.Equal(t, expected, status, token)
	}
}

// writeCertificate writes a self-signed certificate with serialNumber, and its key, to one file.
func writeCertificate(t *testing.T, path string, serialNumber int64) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(serialNumber)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, publicKey, privateKey)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(privateKey)
	require.NoError(t, err)
	content := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	require.NoError(t, os.WriteFile(path, content, 0o600))
}

func TestReloadAppliesNewCertificate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.pem")
	writeCertificate(t, path, 1)
	collector := startCollector(t, fmt.Sprintf("receivers::mcp::ingest::tls: {cert_file: %q, key_file: %[1]q}", path))
	writeCertificate(t, path, 2)
	collector.Reload()
	conn, err := tls.Dial("tcp", collector.Address, &tls.Config{InsecureSkipVerify: true}) //nolint:gosec // the test inspects the certificate itself
	require.NoError(t, err)
	defer conn.Close()
	assert.EqualValues(t, 2, conn.ConnectionState().PeerCertificates[0].SerialNumber.Int64())
}

func TestConfigurationWarnings(t *testing.T) {
	assert.NotContains(t, startCollector(t).GetOutput(), "The receiver mcp")
	output := startCollector(t, `{receivers::mcp/unused: {}, service::pipelines::traces::processors: []}`).GetOutput()
	assert.Equal(t, 1, strings.Count(output, "The receiver mcp/unused is in no pipeline"))
	assert.Equal(t, 1, strings.Count(output, "add redact to the processors of these pipelines: traces"))
}
