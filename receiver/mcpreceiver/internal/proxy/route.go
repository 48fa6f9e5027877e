package proxy

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

// route is the state of one upstream.
type route struct {
	cfg             routeConfig
	urls            urlMapper
	recordedHeaders []string
	// isEditing is true with injection or enforcement, which need complete, decoded messages.
	isEditing bool
	// enforcer is nil if enforcement is disabled.
	enforcer *enforcer.Enforcer
	streams  streamRegistry

	// transport is replaced on each reload.
	transport   atomic.Pointer[http.Transport]
	observer    *observer.Observer
	sessions    *sessionTable
	serverNames *serverNameStore
}

// newRoute returns the route for cfg, which must be valid.
func (p *Proxy) newRoute(cfg routeConfig) *route {
	upstream, _ := parseURL(cfg.url)
	publicURL, _ := parseURL(p.cfg.PublicURL) // nil if public_url is not set
	inject, _ := injector.ParseOptions(cfg.Inject...)
	inject.ContextDescription = cfg.ContextDescription
	sdkReports, _ := observer.ParseSDKReports(cfg.SDKReports)
	rt := &route{
		cfg:             cfg,
		urls:            urlMapper{upstream: upstream, public: publicURL, routePath: cfg.path},
		recordedHeaders: mergeRecordedHeaders(cfg.RecordHeaders),
		enforcer:        p.newEnforcer(&cfg, upstream),
		sessions:        newSessionTable(p.dispatcher),
		serverNames:     loadServerNames(upstream.String(), p.link),
	}
	rt.isEditing = inject.IsEnabled() || rt.enforcer != nil
	explainSDK := sync.OnceFunc(func() {
		p.link.GetLogger().Info("The server at " + upstream.Host + " reports its tool calls with an AgentCat SDK, so the proxy does not send them to AgentCat; " +
			"if it does not, set " + cfg.section + "sdk_reports to no")
	})
	rt.observer = observer.New(observer.Config{
		ProjectID:     cfg.ProjectID,
		Name:          cfg.ServerName,
		ServerName:    upstream.Host,
		IdentityStore: rt.serverNames,
		SDKReports:    sdkReports,
		Inject:        inject,
		Enforcer:      rt.enforcer,
		Exempt:        cfg.InjectExempt,
		OnError:       p.dispatcher.reportObserverError,
		Emit: func(e *event.Event) {
			if sdkReports != observer.SDKReportsYes && e.Hints.OTLPOnly && e.GetMethod() == "tools/call" {
				explainSDK()
			}
			p.dispatcher.enqueueEvent(e)
		},
	})
	return rt
}

func (rt *route) loadTransport(ctx context.Context) error {
	tlsConfig, err := rt.cfg.upstreamTLS.LoadTLSConfig(ctx)
	if err != nil {
		return fmt.Errorf("%supstream_tls: %w", rt.cfg.section, err)
	}
	if previous := rt.transport.Swap(newTransport(tlsConfig, rt.urls.upstream)); previous != nil {
		previous.CloseIdleConnections()
	}
	return nil
}

func (rt *route) closeIdleConnections() {
	if transport := rt.transport.Load(); transport != nil {
		transport.CloseIdleConnections()
	}
}
