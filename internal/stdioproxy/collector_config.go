package stdioproxy

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/endpoint"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	// DefaultEndpoint is the ingest API of a local collector with the standard configuration.
	DefaultEndpoint = "http://localhost:4320"
	// TokenVariable is the environment variable that holds the collector's bearer token.
	TokenVariable = "MCPTAP_TOKEN" //nolint:gosec // a variable name, not a token
)

// CollectorConfig configures the connection to the collector's ingest API.
type CollectorConfig struct {
	// Endpoint is the base URL, as returned by ParseEndpoint.
	Endpoint url.URL
	// Token is the bearer token. It may be empty.
	Token string
	// TokenFile holds a bearer token that overrides Token. It is read for each request, to support rotation.
	TokenFile string
	// CAFile holds the PEM certificates that replace the system's certificate authorities.
	CAFile string
	// CertFile holds the PEM client certificate.
	CertFile string
	// KeyFile holds the private key of CertFile. If it is empty, the key is read from CertFile.
	KeyFile string
}

// ParseEndpoint returns the base URL in text, or DefaultEndpoint if text is blank. The result is
// normalized, because it also determines the name of the spool directory.
func ParseEndpoint(text string) (url.URL, error) {
	text = cmp.Or(strings.TrimSpace(text), DefaultEndpoint)
	// Addresses in the collector's configuration have no scheme. Plain HTTP is a safe default on loopback only.
	if isLoopbackAddress(text) {
		text = "http://" + text
	}
	base, err := endpoint.ParseBase(text, event.EventsPath)
	if err != nil {
		return url.URL{}, fmt.Errorf("%w, such as %s", err, DefaultEndpoint)
	}
	if base.RawQuery != "" || base.Fragment != "" {
		return url.URL{}, errors.New("must be a base URL, without ? or #")
	}
	return url.URL{Scheme: base.Scheme, User: base.User, Host: strings.ToLower(base.Host), Path: base.Path}, nil
}

func isLoopbackAddress(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	return err == nil && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

// FormatDestination returns Endpoint without its user name and password. It identifies the spool.
func (c CollectorConfig) FormatDestination() string {
	c.Endpoint.User = nil
	return c.Endpoint.String()
}

func (c CollectorConfig) loadToken() (string, error) {
	token := c.Token
	if c.TokenFile != "" {
		content, err := readTextFile(c.TokenFile)
		if err != nil {
			return "", fmt.Errorf("--token-file: %w", err)
		}
		token = string(content)
	}
	token = strings.TrimPrefix(strings.TrimSpace(token), "Bearer ")
	if strings.ContainsAny(token, "\r\n") {
		return "", errors.New("the token in --token-file or " + TokenVariable + " must be a single line")
	}
	return token, nil
}

func (c CollectorConfig) loadTLSConfig() (*tls.Config, error) {
	tlsConfig := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		authorities, err := readTextFile(c.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
		tlsConfig.RootCAs = x509.NewCertPool()
		if !tlsConfig.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("--ca-file: %s contains no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile != "" {
		certificate, err := loadKeyPair(c.CertFile, cmp.Or(c.KeyFile, c.CertFile))
		if err != nil {
			return nil, fmt.Errorf("--cert-file and --key-file: %w", err)
		}
		tlsConfig.Certificates = []tls.Certificate{certificate}
	}
	return tlsConfig, nil
}

func loadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	certificate, err := readTextFile(certFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := readTextFile(keyFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

func readTextFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	return []byte(textenc.Decode(string(content))), err
}
