package origin

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newServiceRequest(t *testing.T, localIP net.IP) *http.Request {
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: localIP})
	return httptest.NewRequestWithContext(ctx, http.MethodPost, "http://mcp.svc/mcp", nil)
}

func TestLoopbackInterface(t *testing.T) {
	request := newServiceRequest(t, net.IPv6loopback)
	require.EqualError(t, NewValidator(Config{Section: "ui"}).ValidateRequest(request), `the host "mcp.svc" is not in ui::allowed_hosts`)
	assert.NoError(t, NewValidator(Config{AllowedHosts: []string{"*.SVC:80"}}).ValidateRequest(request))
}

func TestNonLoopbackInterface(t *testing.T) {
	request := newServiceRequest(t, net.IPv4(192, 0, 2, 1))
	unrestricted := NewValidator(Config{})
	require.NoError(t, unrestricted.ValidateRequest(request))
	require.Error(t, NewValidator(Config{AllowedHosts: []string{"other.svc"}}).ValidateRequest(request))
	request.Header.Set("Origin", "http://mcp.svc")
	assert.Error(t, unrestricted.ValidateRequest(request), "after DNS rebinding, Origin matches Host")
}
