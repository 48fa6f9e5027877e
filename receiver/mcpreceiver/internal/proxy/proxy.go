// Package proxy relays and records MCP over Streamable HTTP and HTTP+SSE.
//
// A request is observed while the upstream processes it. A response is observed, and its call passed to the
// pipelines, before the client receives its last bytes. Injection edits a message before it is forwarded.
package proxy

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp/xconfighttp"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
)

// expiryInterval is the interval at which idle sessions and old pending calls are closed.
const expiryInterval = time.Minute

// Proxy is the handler for all upstreams of one listener.
type Proxy struct {
	cfg             *Config
	link            *downstream.Link
	originValidator *origin.Validator
	// routes is sorted by descending path length.
	routes       []*route
	reverseProxy httputil.ReverseProxy
	dispatcher   *dispatcher

	// isShuttingDown is set when the shutdown grace period begins.
	isShuttingDown atomic.Bool
	// baseCtx is the parent of every request context. Shutdown cancels it, which also closes upgraded connections.
	baseCtx       context.Context
	cancelBaseCtx context.CancelFunc
	// exchangeLock is read-locked by every exchange, so that Shutdown can wait for all of them.
	exchangeLock    sync.RWMutex
	backgroundTasks sync.WaitGroup
}

// New starts a proxy that passes its events to link.
func New(cfg *Config, link *downstream.Link) (*Proxy, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	p := &Proxy{cfg: cfg, link: link, originValidator: origin.NewValidator(cfg.buildOriginConfig()), dispatcher: startDispatcher(link)}
	p.baseCtx, p.cancelBaseCtx = context.WithCancel(context.Background())
	errorLog, _ := zap.NewStdLogAt(link.GetLogger(), zapcore.DebugLevel) // fails only for an unknown level
	p.reverseProxy = httputil.ReverseProxy{
		Transport:      exchangeTransport{},
		BufferPool:     bufferPool{},
		ErrorLog:       errorLog,
		Rewrite:        func(r *httputil.ProxyRequest) { getExchange(r.In).rewriteRequest(r.Out) },
		ModifyResponse: func(response *http.Response) error { return getExchange(response.Request).handleResponse(response) },
		ErrorHandler:   func(w http.ResponseWriter, r *http.Request, err error) { getExchange(r).handleUpstreamError(w, err) },
	}
	for _, routeConfig := range cfg.listRoutes() {
		rt := p.newRoute(routeConfig)
		p.routes = append(p.routes, rt)
		p.backgroundTasks.Go(func() { rt.serverNames.saveChanges(p.baseCtx) })
		if rt.enforcer != nil {
			p.backgroundTasks.Go(func() { rt.enforcer.WatchPins(p.baseCtx, rt.streams.notifyToolsChanged) })
		}
	}
	p.backgroundTasks.Go(p.expireIdleState)
	return p, nil
}

// NewServer returns the HTTP server that the configuration describes, with p as its handler. Each call reads the
// files of upstream_tls again.
func (p *Proxy) NewServer(ctx context.Context, host component.Host, settings component.TelemetrySettings) (*http.Server, error) {
	for _, rt := range p.routes {
		if err := rt.loadTransport(ctx); err != nil {
			return nil, err
		}
	}
	// Disable HTTP metrics and spans: they add latency to each call, and the events contain the same data.
	disableHTTPTelemetry := xconfighttp.WithOtelHTTPOptions(otelhttp.WithFilter(func(*http.Request) bool { return false }))
	serverConfig := p.cfg.Server // ToServer modifies it
	server, err := serverConfig.ToServer(ctx, host.GetExtensions(), settings, p, disableHTTPTelemetry)
	if err != nil {
		return nil, err
	}
	server.BaseContext = func(net.Listener) context.Context { return p.baseCtx }
	server.RegisterOnShutdown(func() { p.isShuttingDown.Store(true) })
	return server, nil
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.exchangeLock.RLock()
	defer p.exchangeLock.RUnlock()
	if err := p.originValidator.ValidateRequest(r); err != nil {
		p.link.GetLogger().Warn("The proxy refused a request", zap.Error(err))
		writeError(w, http.StatusForbidden, err.Error())
		return
	}
	rt, upstreamPaths := p.findRoute(r.URL.EscapedPath())
	if rt == nil {
		writeError(w, http.StatusNotFound, "the path must begin with the path of an entry of proxy::upstreams, which is /NAME by default")
		return
	}
	x := p.newExchange(r, rt, upstreamPaths)
	defer x.finishExchange() // deferred because a panic aborts an incomplete response
	hasResponded := x.handleRequest(w)
	if hasResponded {
		return
	}
	w.Header()["Content-Type"] = nil // disables content sniffing when the upstream sends no Content-Type
	p.reverseProxy.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x)))
	if x.eventStream != nil {
		x.relayEventStream(w)
	}
}

// findRoute returns the route of the escaped path and the result of its listUpstreamPaths, or nil.
func (p *Proxy) findRoute(path string) (*route, []string) {
	for _, rt := range p.routes {
		if upstreamPaths := rt.urls.listUpstreamPaths(path); upstreamPaths != nil {
			return rt, upstreamPaths
		}
	}
	if len(p.routes) == 1 && wellKnownPattern.MatchString(path) {
		return p.routes[0], []string{path}
	}
	return nil, nil
}

func (p *Proxy) expireIdleState() {
	ticker := time.NewTicker(expiryInterval)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			for _, rt := range p.routes {
				rt.sessions.expireSessions(now)
				p.dispatcher.dispatchEvents(func() { rt.observer.Expire(now) })
			}
		case <-p.baseCtx.Done():
			return
		}
	}
}

// Shutdown records the pending calls and delivers the queued events until ctx is done. The caller must close
// the server first.
func (p *Proxy) Shutdown(ctx context.Context) {
	p.cancelBaseCtx()
	p.exchangeLock.Lock()
	defer p.exchangeLock.Unlock()
	p.backgroundTasks.Wait()
	for _, rt := range p.routes {
		rt.closeIdleConnections()
		rt.sessions.closeAll(closeReasonShutdown)
	}
	p.dispatcher.shutdown(ctx)
}
