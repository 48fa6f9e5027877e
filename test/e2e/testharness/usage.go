package testharness

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Usage is the cumulative resource usage of a process.
type Usage struct {
	CPU time.Duration
	// PeakBytes is the peak resident set size.
	PeakBytes int64
}

// ReadUsage reads the running collector's usage from /proc, and skips the test if /proc is unavailable.
func (c *Collector) ReadUsage() Usage {
	c.t.Helper()
	readFields := func(name, marker string) []string {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", c.GetProcess().Pid, name))
		if err != nil {
			c.t.Skip("needs Linux")
		}
		_, rest, _ := strings.Cut(string(content), marker)
		return strings.Fields(rest)
	}
	parseInt := func(text string) int64 {
		n, err := strconv.ParseInt(text, 10, 64)
		require.NoError(c.t, err)
		return n
	}
	const userTicksIndex, systemTicksIndex, tickDuration = 11, 12, 10 * time.Millisecond
	stat := readFields("stat", ") ")
	return Usage{
		CPU:       time.Duration(parseInt(stat[userTicksIndex])+parseInt(stat[systemTicksIndex])) * tickDuration,
		PeakBytes: parseInt(readFields("status", "VmHWM:")[0]) << 10,
	}
}

// SkipUnderRaceDetector skips a test of memory limits, because the race detector multiplies a process's memory.
func SkipUnderRaceDetector(t testing.TB) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("memory limits do not hold under the race detector")
	}
}
