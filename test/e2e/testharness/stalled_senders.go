package testharness

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// ContainerLimitBytes is the memory limit of the shipped container.
const ContainerLimitBytes = 512 << 20

// StartStalledSenders opens count connections to address. Each posts all but the last byte of a body of bodyBytes
// to path, and stays open until the test ends.
func StartStalledSenders(t testing.TB, address, path string, count, bodyBytes int) {
	t.Helper()
	request := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		path, bodyBytes, strings.Repeat(" ", bodyBytes-1))
	for range count {
		conn, err := net.Dial("tcp", address)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		go func() { _, _ = conn.Write(request) }() // fails if the collector refuses the request
	}
}
