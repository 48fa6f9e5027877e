package mcpreceiver

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
)

func loadProxyConfig(t *testing.T, text string) *Config {
	retrieved, err := confmap.NewRetrievedFromYAML([]byte(text))
	require.NoError(t, err)
	conf, err := retrieved.AsConf()
	require.NoError(t, err)
	cfg := createDefaultConfig().(*Config)
	require.NoError(t, conf.Unmarshal(cfg))
	return cfg
}

func TestConfigListeners(t *testing.T) {
	for text, expected := range map[string][2]bool{
		`span_payloads: true`:                             {true, false},
		`proxy: {upstream: "http://a"}`:                   {false, true},
		"ingest:\nproxy: {upstream: 'http://a'}":          {true, true},
		`proxy: {enabled: false, upstream: "http://a:1"}`: {true, false},
	} {
		cfg := loadProxyConfig(t, text)
		require.NoError(t, confmap.Validate(cfg), text)
		assert.Equal(t, expected, [2]bool{cfg.Ingest.HasValue(), cfg.Proxy.HasValue()}, text)
	}
}

func TestProxyDefaultConfig(t *testing.T) {
	server := loadProxyConfig(t, `proxy: {upstream: "http://a", inject: "context, session_id"}`).Proxy.Get().Server
	assert.Equal(t, "localhost:4321", server.NetAddr.Endpoint)
	assert.Zero(t, server.WriteTimeout+server.ReadTimeout)
	assert.Equal(t, []string{}, server.CompressionAlgorithms)
	assert.Greater(t, server.MaxRequestBodySize, int64(1<<40))
}

func TestProxyConfigValidate(t *testing.T) {
	for settings, expected := range map[string]string{
		``:                                    "upstream: must be a URL that starts with http",
		`{upstream: "localhost:3000"}`:        "upstream: must be a URL that starts with http",
		`{upstream: "http://a/?key=plum"}`:    "upstream: must have no user or query",
		`{upstream: "http://127.0.0.1:4321"}`: "upstream: is the proxy's own endpoint",
		`{upstreams: {a: {}}}`:                "upstreams::a::url: must be a URL",
		`{upstreams: {a: {url: "http://a"}, b: {url: "http://b", path: a/}}}`: `upstreams::b::path: "/a/" is also the path of upstreams::a::url`,
		`{upstreams: {a: {url: "http://a", inject: [intent]}}}`:               "upstreams::a::inject: cannot inject",
		`{upstreams: {a: {url: "http://a"}}, server_name: b}`:                 "server_name: applies only to upstream",
		`{upstream: "http://a", sdk_reports: maybe}`:                          "sdk_reports:",
		`{upstream: "http://a", session_header: "a b"}`:                       "session_header:",
		`{upstream: "http://a", public_url: /garden}`:                         "public_url: must be",
		`{upstream: "http://a", inject: [intent]}`:                            `inject: cannot inject "intent"`,
		`{upstream: "http://a", project_id: proj_1}`:                          "project_id: must be",
		`{upstream: "http://a", allowed_origins: [a.example]}`:                "allowed_origins:",
		`{upstream: "http://a", actor_header: Authorization}`:                 "actor_header: Authorization carries a credential",
		`{upstream: "http://a", record_headers: [X-Api-Key]}`:                 "record_headers: X-Api-Key carries a credential",
		`{upstream: "http://a", record_headers: [Cookie]}`:                    "record_headers: Cookie carries a credential",
	} {
		err := confmap.Validate(loadProxyConfig(t, "proxy: "+settings))
		require.ErrorContains(t, err, expected)
		assert.NotContains(t, err.Error(), "plum")
	}
}

func TestUpstreamsUnmarshal(t *testing.T) {
	cfg := loadProxyConfig(t, `proxy: {sdk_reports: no, inject: [context], upstreams: {a: {url: "http://a", inject: [], sdk_reports: yes, upstream_tls: {ca_file: a.pem}}}}`)
	require.NoError(t, confmap.Validate(cfg.Proxy.Get()))
	entry := cfg.Proxy.Get().Upstreams["a"]
	assert.Equal(t, []string{}, entry.Inject, "an empty list must differ from an omitted one")
	assert.Equal(t, "yes", entry.SDKReports)
	assert.Equal(t, "a.pem", entry.UpstreamTLS.CAFile)
}

func TestIngestConfigValidate(t *testing.T) {
	assert.ErrorContains(t, confmap.Validate(loadProxyConfig(t, `ingest: {allowed_hosts: ["http://a"]}`)), "allowed_hosts:")
}
