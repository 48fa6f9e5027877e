package uiextension

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/extensioncapabilities"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/extension/uiextension/internal/web"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

var (
	_ extensioncapabilities.PipelineWatcher       = (*uiExtension)(nil)
	_ extensioncapabilities.ConfigSnapshotWatcher = (*uiExtension)(nil)
)

type uiExtension struct {
	cfg      *Config
	settings component.TelemetrySettings
	// urlOutput gets the URL with its token. The logger must not, because logs may be exported.
	urlOutput io.Writer

	// The other fields are set only while the UI is served.
	store      *store.Store
	handler    *web.Handler
	server     *http.Server
	serveGroup sync.WaitGroup
	loginURL   string
}

// Start returns an error only for an invalid configuration: the collector must record even if it cannot serve the UI.
func (e *uiExtension) Start(ctx context.Context, host component.Host) error {
	if !e.cfg.Enabled {
		return nil
	}
	var err error
	e.store, err = store.Acquire(e.cfg.Directory)
	if err != nil {
		return err
	}
	token := e.cfg.resolveToken()
	e.handler = web.NewHandler(e.store, token, e.cfg.getOriginConfig())

	// A span of a request could hold the token or a search string.
	settings := e.settings
	settings.MeterProvider = metricnoop.NewMeterProvider()
	settings.TracerProvider = tracenoop.NewTracerProvider()
	e.server, err = e.cfg.Server.ToServer(ctx, host.GetExtensions(), settings, e.handler)
	if err != nil {
		return err
	}
	listener, err := e.openListener(ctx)
	if err != nil {
		e.settings.Logger.Warn("Cannot serve the web UI; recording is not affected", zap.Error(err))
		return nil
	}
	e.loginURL = formatBaseURL(e.cfg.Server.TLS.HasValue(), e.cfg.Server.NetAddr.Endpoint, listener.Addr().String()) + "/?token=" + url.QueryEscape(token)
	e.serveGroup.Go(func() {
		if err := e.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			e.settings.Logger.Warn("The web UI stopped; recording is not affected", zap.Error(err))
		}
	})
	return nil
}

// openListener takes a free port of the same host if the configured one is unavailable.
func (e *uiExtension) openListener(ctx context.Context) (net.Listener, error) {
	listener, err := e.cfg.Server.ToListener(ctx)
	if err == nil {
		return listener, nil
	}
	host, _, splitErr := net.SplitHostPort(e.cfg.Server.NetAddr.Endpoint)
	if splitErr != nil {
		return nil, err
	}
	fallback := e.cfg.Server
	fallback.NetAddr.Endpoint = net.JoinHostPort(host, "0")
	listener, fallbackErr := fallback.ToListener(ctx)
	if fallbackErr != nil {
		return nil, err
	}
	e.settings.Logger.Warn("The web UI's port is unavailable; using a free one", zap.Stringer("endpoint", listener.Addr()), zap.Error(err))
	return listener, nil
}

// formatBaseURL returns the URL of the host of endpoint, and the port of boundAddress.
func formatBaseURL(usesTLS bool, endpoint, boundAddress string) string {
	host, _, _ := net.SplitHostPort(endpoint)
	_, port, _ := net.SplitHostPort(boundAddress)
	address, _ := netip.ParseAddr(host)
	if host == "" || address.IsUnspecified() {
		host = "localhost"
	}
	if usesTLS {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}

// NotifyConfigSnapshot gives the first page the address of the mcp receiver's ingest API.
func (e *uiExtension) NotifyConfigSnapshot(_ context.Context, snapshot extensioncapabilities.ConfigSnapshot) error {
	if e.handler == nil || snapshot.Effective() == nil {
		return nil
	}
	conf := snapshot.Effective()
	endpoint, ok := conf.Get("receivers::mcp::ingest::endpoint").(string)
	if ok {
		e.handler.SetIngestURL(formatBaseURL(conf.Get("receivers::mcp::ingest::tls") != nil, endpoint, endpoint))
	}
	return nil
}

// Ready prints the URL, at the end of the collector's start-up messages.
func (e *uiExtension) Ready() error {
	if e.loginURL != "" {
		fmt.Fprintf(e.urlOutput, "\n  Web UI: %s\n\n", e.loginURL)
	}
	return nil
}

func (*uiExtension) NotReady() error { return nil }

func (e *uiExtension) Shutdown(context.Context) error {
	if e.server != nil {
		_ = e.server.Close() // every request is a read, so none needs to finish
		e.serveGroup.Wait()
	}
	if e.store == nil {
		return nil
	}
	released := e.store
	e.store = nil
	return released.Release()
}
