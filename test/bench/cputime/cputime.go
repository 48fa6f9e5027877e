//go:build unix

// Package cputime measures CPU time, which depends less on the machine's load than wall time does.
package cputime

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Measure returns the user and system CPU time that the process uses while operation runs.
func Measure(t testing.TB, operation func()) time.Duration {
	before := readProcessTime(t)
	operation()
	return readProcessTime(t) - before
}

func readProcessTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
