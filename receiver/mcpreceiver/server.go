package mcpreceiver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configtls"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
)

// service is the ingest API or the proxy.
type service interface {
	// NewServer returns a server whose handler uses the extensions of host. Each configuration calls it once.
	NewServer(ctx context.Context, host component.Host, settings component.TelemetrySettings) (*http.Server, error)
	// Shutdown passes the remaining events to the pipelines until ctx is done. The server is already closed.
	Shutdown(ctx context.Context)
}

// serverSpec describes one server of a configuration.
type serverSpec struct {
	// name is the configuration section.
	name string
	// section is the section's value. A reload keeps the server if it is deeply equal.
	section    any
	httpConfig confighttp.ServerConfig
	newService func(*downstream.Link) (service, error)
}

// server is the listener and the connections of one service. It outlives a reload that keeps its settings.
type server struct {
	serverSpec
	link       downstream.Link
	service    service
	generation atomic.Pointer[generation]

	// The fields below are nil until listen succeeds.
	listener   net.Listener
	httpServer *http.Server
	serveDone  chan struct{}
}

// generation is the part of a server that each reload replaces, so that new extensions and certificates apply.
type generation struct {
	host    component.Host
	handler http.Handler
	// tlsConfig is nil without TLS.
	tlsConfig *tls.Config
}

// start applies the current configuration, and opens the listener unless it is open already.
func (s *server) start(ctx context.Context, host component.Host, settings component.TelemetrySettings) (err error) {
	if s.service == nil {
		if s.service, err = s.newService(&s.link); err != nil {
			return err
		}
	}
	httpServer, err := s.service.NewServer(ctx, host, settings)
	if err != nil {
		return err
	}
	next := &generation{host: host, handler: httpServer.Handler}
	if s.httpConfig.TLS.HasValue() {
		if next.tlsConfig, err = s.httpConfig.TLS.Get().LoadTLSConfig(ctx); err != nil {
			return err
		}
		next.tlsConfig.NextProtos = []string{"h2", "http/1.1"}
	}
	s.generation.Store(next)
	if s.listener == nil {
		if err := s.listen(ctx, httpServer); err != nil {
			return err
		}
	}
	settings.Logger.Info("Listening", zap.String("server", s.name), zap.Stringer("endpoint", s.listener.Addr()))
	return nil
}

func (s *server) listen(ctx context.Context, httpServer *http.Server) error {
	plainConfig := s.httpConfig
	plainConfig.TLS = configoptional.None[configtls.ServerConfig]()
	listener, err := plainConfig.ToListener(ctx)
	if err != nil {
		return fmt.Errorf("%w; if another collector is using the port, stop it or change %s::endpoint", err, s.name)
	}
	s.listener = listener
	s.serveDone = make(chan struct{})
	s.httpServer = httpServer
	httpServer.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.generation.Load().handler.ServeHTTP(w, r) })
	go func() {
		defer close(s.serveDone)
		err := httpServer.Serve(generationListener{listener, &s.generation})
		if !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
			componentstatus.ReportStatus(s.generation.Load().host, componentstatus.NewFatalErrorEvent(err))
		}
	}()
	return nil
}

// generationListener applies the TLS settings of the current generation to each connection.
type generationListener struct {
	net.Listener
	generation *atomic.Pointer[generation]
}

func (l generationListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	tlsConfig := l.generation.Load().tlsConfig
	if err != nil || tlsConfig == nil {
		return conn, err
	}
	return tls.Server(conn, tlsConfig), nil
}

// closeListener frees the address. Open connections are still served.
func (s *server) closeListener() {
	if s.listener != nil {
		_ = s.listener.Close() // fails only if it is closed already
		<-s.serveDone
	}
}

// stop closes the connections and passes the remaining events to the pipelines.
func (s *server) stop(ctx context.Context, deadlines shutdownDeadlines) {
	s.closeListener()
	if s.httpServer != nil {
		graceCtx, cancel := context.WithDeadline(ctx, deadlines.grace)
		defer cancel()
		if s.httpServer.Shutdown(graceCtx) != nil {
			_ = s.httpServer.Close() // no open request has been acknowledged
		}
	}
	if s.service != nil {
		drainCtx, cancel := context.WithDeadline(ctx, deadlines.drain)
		defer cancel()
		s.service.Shutdown(drainCtx)
	}
}
