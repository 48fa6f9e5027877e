package wrapper

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const tlsAuthConfig = `
extensions:
  bearertokenauth: {token: "${env:TOKEN}"}
receivers:
  mcp:
    ingest:
      auth: {authenticator: bearertokenauth}
      tls: {cert_file: "${env:DIR}/server.pem", key_file: "${env:DIR}/server.key", client_ca_file: "${env:DIR}/client.pem"}
service:
  extensions: [bearertokenauth]
`

// writeSelfSignedCertificate writes the certificate name.pem and its key name.key to directory.
func writeSelfSignedCertificate(t *testing.T, directory, name string) (certFile, keyFile string) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, publicKey, privateKey)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(privateKey)
	require.NoError(t, err)
	certFile = filepath.Join(directory, name+".pem")
	keyFile = filepath.Join(directory, name+".key")
	require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return certFile, keyFile
}

func TestMutualTLSAndBearerToken(t *testing.T) {
	fixture := newWrapperFixture(t)
	directory := t.TempDir()
	token := testharness.NewToken(1)
	caFile, _ := writeSelfSignedCertificate(t, directory, "server")
	certificate, key := writeSelfSignedCertificate(t, directory, "client")
	fixture.collector.Configs = append(fixture.collector.Configs, tlsAuthConfig)
	fixture.collector.Env = []string{"TOKEN=" + token, "DIR=" + directory}
	fixture.collector.Start(t)
	fixture.endpoint = "https://" + fixture.collector.Address
	tlsFlags := []string{"--ca-file", caFile, "--cert-file", certificate, "--key-file", key}
	tokenFile := filepath.Join(directory, "token")

	// Each wrapper has an incomplete configuration. It logs the error, relays its call and spools the event.
	var queries []string
	for expectedError, flags := range map[string][]string{
		"certificate signed by unknown authority": nil,
		"cannot deliver":              tlsFlags[:2],
		"401 Unauthorized":            tlsFlags,
		"--token-file: open":          append([]string{"--token-file", tokenFile}, tlsFlags...),
		"contains no PEM certificate": {"--ca-file", key},
	} {
		client := fixture.connectWrapper(handshakeRevision, flags...)
		queries = append(queries, client.callSearch(expectedError, 1)...)
		testharness.WaitUntil(t, expectedError, func() bool { return strings.Contains(client.stderr.String(), expectedError) })
		require.NoError(t, client.Close())
	}
	assert.Empty(t, fixture.collector.API.GetEvents())

	require.NoError(t, os.WriteFile(tokenFile, []byte("expired\n"), 0o600))
	client := fixture.connectWrapper(handshakeRevision, append(tlsFlags, "--token-file", tokenFile)...)
	testharness.WaitUntil(t, "status 401", func() bool { return strings.Contains(client.stderr.String(), "401") })
	require.NoError(t, os.WriteFile(tokenFile, []byte(token+"\n"), 0o600))
	fixture.waitForToolCalls(len(queries))
	require.NoError(t, client.Close())

	fixture.env = []string{"MCPTAP_TOKEN=" + token, "MCPTAP_CA_FILE=" + caFile, "MCPTAP_CERT_FILE=" + certificate, "MCPTAP_KEY_FILE=" + key}
	queries = append(queries, fixture.connectWrapper(handshakeRevision).callSearch("from the environment", 1)...)
	assert.Len(t, fixture.waitForToolCalls(len(queries)), len(queries))
}
