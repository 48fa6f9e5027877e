package testharness

import (
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
)

// Reload sends SIGHUP and waits until the new configuration is running.
func (c *Collector) Reload() {
	c.t.Helper()
	outputOffset := len(c.GetOutput())
	require.NoError(c.t, c.GetProcess().Signal(syscall.SIGHUP))
	WaitUntil(c.t, "the collector to reload", func() bool {
		require.False(c.t, c.HasExited(), "the collector exited")
		return strings.Contains(c.GetOutput()[outputOffset:], "Everything is ready")
	})
}
