//go:build unix

package proxy

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// measureCPU benchmarks operation and reports the CPU time of the process, client and upstream included.
func measureCPU(b *testing.B, operation func()) {
	getCPUNanoseconds := func() int64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	b.ReportAllocs()
	operation() // opens the connections
	start := getCPUNanoseconds()
	for b.Loop() {
		operation()
	}
	b.ReportMetric(float64(getCPUNanoseconds()-start)/float64(b.N), "cpu-ns/op")
}

func startBenchmarkServer(b *testing.B, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	return server
}

// BenchmarkRequestBodyCopy compares pooledConn with the transport's own connection.
func BenchmarkRequestBodyCopy(b *testing.B) {
	upstream := startBenchmarkServer(b, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	for _, bodyBytes := range []int{256, 16 << 10, 100 << 10, 1 << 20} {
		body := strings.Repeat("a", bodyBytes)
		for name, dial := range map[string]func(context.Context, string, string) (net.Conn, error){"pooledConn": dialPooledConn, "TCPConn": nil} {
			b.Run(fmt.Sprintf("%dB/%s", bodyBytes, name), func(b *testing.B) {
				client := &http.Client{Transport: &http.Transport{DialContext: dial}}
				defer client.CloseIdleConnections()
				measureCPU(b, func() {
					response, err := client.Post(upstream.URL, "application/json", strings.NewReader(body))
					require.NoError(b, err)
					response.Body.Close()
				})
			})
		}
	}
}

// smallBufferPool gives ReverseProxy the idle memory of copyEventStream.
type smallBufferPool struct{ pool sync.Pool }

func (p *smallBufferPool) Get() []byte       { return p.pool.Get().(*[idleBufferBytes]byte)[:] }
func (p *smallBufferPool) Put(buffer []byte) { p.pool.Put((*[idleBufferBytes]byte)(buffer)) }

// streamCopyPools maps each variant to the BufferPool of ReverseProxy's own copy, or to nil for copyEventStream.
var streamCopyPools = map[string]httputil.BufferPool{
	"copyEventStream":    nil,
	"ReverseProxy128KiB": bufferPool{},
	"ReverseProxy2KiB":   &smallBufferPool{sync.Pool{New: func() any { return new([idleBufferBytes]byte) }}},
}

func startStreamRelay(b *testing.B, pool httputil.BufferPool, handler http.HandlerFunc) *httptest.Server {
	upstream := startBenchmarkServer(b, handler)
	return startBenchmarkServer(b, func(w http.ResponseWriter, r *http.Request) {
		reverseProxy := httputil.ReverseProxy{
			Transport: upstream.Client().Transport, FlushInterval: -1, BufferPool: pool,
			Rewrite: func(r *httputil.ProxyRequest) {
				r.Out.URL.Scheme = "http"
				r.Out.URL.Host = upstream.Listener.Addr().String()
			},
		}
		var stream io.ReadCloser
		if pool == nil {
			reverseProxy.BufferPool = bufferPool{}
			reverseProxy.ModifyResponse = func(response *http.Response) error {
				stream = response.Body
				response.Body = http.NoBody
				return nil
			}
		}
		reverseProxy.ServeHTTP(w, r)
		if stream != nil {
			_ = copyEventStream(w, stream)
			stream.Close()
		}
	})
}

func getLiveBytes() float64 {
	runtime.GC()
	runtime.GC() // the second cycle empties sync.Pool
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

// BenchmarkEventStreamCopy compares copyEventStream with ReverseProxy's own copy: CPU time for a
// response of one event, and memory for an idle stream, client and upstream included.
func BenchmarkEventStreamCopy(b *testing.B) {
	for name, pool := range streamCopyPools {
		for _, dataBytes := range []int{256, 100 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%dB/%s", dataBytes, name), func(b *testing.B) {
				event := "data: " + strings.Repeat("a", dataBytes) + "\n\n"
				relay := startStreamRelay(b, pool, func(w http.ResponseWriter, _ *http.Request) { sendStream(w, event) })
				measureCPU(b, func() {
					response, err := relay.Client().Get(relay.URL)
					require.NoError(b, err)
					defer response.Body.Close()
					copiedBytes, err := io.Copy(io.Discard, response.Body)
					require.NoError(b, err)
					require.EqualValues(b, len(event), copiedBytes)
				})
			})
		}
		b.Run("idle/"+name, func(b *testing.B) {
			const streamCount = 200
			done := make(chan struct{})
			defer close(done)
			relay := startStreamRelay(b, pool, func(w http.ResponseWriter, _ *http.Request) {
				sendStream(w, ": ping\n\n")
				<-done
			})
			initialBytes := getLiveBytes()
			for range streamCount {
				response, err := relay.Client().Get(relay.URL)
				require.NoError(b, err)
				b.Cleanup(func() {
					_, _ = io.Copy(io.Discard, response.Body)
					response.Body.Close()
				})
			}
			b.ReportMetric((getLiveBytes()-initialBytes)/streamCount, "B/stream")
			b.ReportMetric(0, "ns/op")
		})
	}
}
