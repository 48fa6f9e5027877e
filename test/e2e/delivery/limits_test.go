package delivery

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// sendPartialRequest sends the request headers and the first byte of the body, and returns the raw response.
func sendPartialRequest(t *testing.T, collector *testharness.Collector, contentLength int) string {
	conn, err := net.Dial("tcp", collector.Address)
	require.NoError(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n{", event.EventsPath, contentLength)
	require.NoError(t, err)
	responseText, _ := io.ReadAll(conn)
	return string(responseText)
}

// postGzip returns the status of a compressed request. It reads the response while it writes the
// body, because the receiver may respond and close the connection before the body is complete.
func postGzip(collector *testharness.Collector, body []byte) (status int, err error) {
	conn, err := net.Dial("tcp", collector.Address)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	request, err := http.NewRequest(http.MethodPost, collector.GetURL()+event.EventsPath, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Content-Encoding": {"gzip"}}
	go func() { _ = request.Write(conn) }()
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.StatusCode, nil
}

func TestRequestLimits(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig, `receivers: {mcp: {ingest: {read_timeout: 1s}}}`)
	assert.Contains(t, sendPartialRequest(t, collector, 1<<30), "413 Request Entity Too Large")
	assert.Contains(t, sendPartialRequest(t, collector, 1000), "408 Request Timeout")
	status, responseText := testharness.Post(collector.GetURL()+event.EventsPath, "application/json", strings.Repeat("[", 1<<20))
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, responseText, "nested deeper")
}

func TestDecompressionMemoryLimit(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig)
	var gzipMember bytes.Buffer
	writer := gzip.NewWriter(&gzipMember)
	_, _ = writer.Write(bytes.Repeat([]byte{' '}, 8<<20))
	require.NoError(t, writer.Close())
	compressedGigabyte := bytes.Repeat(gzipMember.Bytes(), 128)

	var senders sync.WaitGroup
	for range 24 {
		senders.Go(func() {
			status, err := postGzip(collector, compressedGigabyte)
			assert.NoError(t, err)
			assert.Contains(t, []int{http.StatusRequestEntityTooLarge, http.StatusServiceUnavailable}, status)
		})
	}
	sendEvents(collector, 0, 10)
	senders.Wait()
	collector.API.WaitForEvents(t, 10)
	testharness.SkipUnderRaceDetector(t)
	t.Logf("peak %d MiB", collector.ReadUsage().PeakBytes>>20)
	assert.Less(t, collector.ReadUsage().PeakBytes, int64(500<<20))
}
