package testharness

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// The reservable ports are below the ephemeral range, so the kernel never assigns one to a client or
// to a listener on port 0.
const (
	firstReservablePort = 10_000
	reservablePortCount = 20_000
)

// ReserveAddress returns a loopback address for a server that starts later or restarts. A file lock
// reserves the port against all other tests, in any process, until this test ends.
func ReserveAddress(t testing.TB) string {
	t.Helper()
	lockDirectory := filepath.Join(os.TempDir(), fmt.Sprint("otelcol-mcp-test-ports-", os.Getuid()))
	require.NoError(t, os.MkdirAll(lockDirectory, 0o700))
	for range reservablePortCount {
		port := strconv.Itoa(firstReservablePort + rand.N(reservablePortCount))
		lock := flock.New(filepath.Join(lockDirectory, port))
		isLocked, err := lock.TryLock()
		require.NoError(t, err)
		if !isLocked {
			continue
		}
		t.Cleanup(func() { require.NoError(t, lock.Unlock()) })
		if address := net.JoinHostPort("127.0.0.1", port); !isListening(address) {
			return address
		}
	}
	require.FailNow(t, "all reservable ports are in use")
	return ""
}
