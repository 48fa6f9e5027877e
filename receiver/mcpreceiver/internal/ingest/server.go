package ingest

import (
	"context"
	"net"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/confighttp/xconfighttp"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
)

// These limit the memory of the connections that are idle or have not sent complete headers, which no handler sees.
const (
	maxHeaderBytes         = 32 << 10
	maxIdleConnectionCount = 4096
)

// NewServer returns the HTTP server that the configuration describes, with h as its handler.
func (h *Handler) NewServer(ctx context.Context, host component.Host, settings component.TelemetrySettings) (*http.Server, error) {
	// otelhttp would add about 12% to the cost of each event, and duplicates the receiver's counters.
	disableHTTPTelemetry := xconfighttp.WithOtelHTTPOptions(otelhttp.WithFilter(func(*http.Request) bool { return false }))
	serverConfig := h.cfg.Server // ToServer modifies it
	server, err := serverConfig.ToServer(ctx, host.GetExtensions(), settings, h, confighttp.WithErrorHandler(h.writeError), disableHTTPTelemetry)
	if err != nil {
		return nil, err
	}
	server.Handler = h.reserveDecoderMemory(server.Handler)
	server.MaxHeaderBytes = maxHeaderBytes
	server.ConnState = newIdleConnectionLimiter(maxIdleConnectionCount)
	return server, nil
}

// Shutdown does nothing, because the Handler holds no event after its response.
func (*Handler) Shutdown(context.Context) {}

// newIdleConnectionLimiter returns an http.Server.ConnState hook that closes the oldest connection without an
// active request when there are more than maxCount.
func newIdleConnectionLimiter(maxCount int) func(net.Conn, http.ConnState) {
	var mu sync.Mutex
	idleConnections, _ := simplelru.NewLRU[net.Conn, struct{}](maxCount+1, nil) // fails only for a size below 1
	return func(conn net.Conn, state http.ConnState) {
		mu.Lock()
		defer mu.Unlock()
		if state != http.StateNew && state != http.StateIdle {
			idleConnections.Remove(conn)
			return
		}
		idleConnections.Add(conn, struct{}{})
		if idleConnections.Len() > maxCount {
			oldest, _, _ := idleConnections.RemoveOldest()
			go oldest.Close() // closing a TLS connection writes to it
		}
	}
}
