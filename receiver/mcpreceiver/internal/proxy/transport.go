package proxy

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"
)

func newTransport(tlsConfig *tls.Config, upstream *url.URL) *http.Transport {
	// Calls are never retried, so a call fails if the upstream closes an idle connection as it is reused. The
	// timeout is therefore below that of Node.js and uvicorn (5 s), or of TLS load balancers (60 s).
	idleTimeout := 4 * time.Second
	if upstream.Scheme == "https" {
		idleTimeout = 50 * time.Second
	}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialPooledConn,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 512,
		IdleConnTimeout:     idleTimeout,
		DisableCompression:  true,
	}
}

func dialPooledConn(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return pooledConn{conn}, nil
}

// pooledConn copies request bodies through a pooled buffer, where net.TCPConn allocates up to 32 KiB for each
// request. See BenchmarkRequestBodyCopy.
type pooledConn struct{ net.Conn }

func (c pooledConn) ReadFrom(body io.Reader) (int64, error) {
	buffer := bufferPool{}.Get()
	defer bufferPool{}.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, body, buffer)
}

// copyBufferBytes is large because each write wakes the peer, which costs more than the copy.
const copyBufferBytes = 128 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyBufferBytes]byte) }}

// bufferPool implements httputil.BufferPool.
type bufferPool struct{}

func (bufferPool) Get() []byte       { return copyBuffers.Get().(*[copyBufferBytes]byte)[:] }
func (bufferPool) Put(buffer []byte) { copyBuffers.Put((*[copyBufferBytes]byte)(buffer)) }
