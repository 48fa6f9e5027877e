// Package testharness runs the built binaries against mock backends on loopback, for tests and benchmarks.
package testharness

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// ProjectID is a well-formed project id that no real project has.
const ProjectID = "proj_000000000000000000000000001"

// DefaultTimeout bounds each wait for an expected event. It allows for a slow machine under load.
const DefaultTimeout = 60 * time.Second

// ResolveRepositoryPath returns a path in the checkout.
func ResolveRepositoryPath(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", "..", ".."}, elements...)...)
}

// ResolveBinaryPath returns the path of a built binary, in bin/ or in $OTELCOL_MCP_BIN.
func ResolveBinaryPath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("OTELCOL_MCP_BIN"), ResolveRepositoryPath("bin")), name)
}

// FindBinary returns the result of ResolveBinaryPath, and fails the test if the file is missing.
func FindBinary(t testing.TB, name string) string {
	t.Helper()
	path := ResolveBinaryPath(name)
	require.FileExists(t, path, "run `make build` first")
	return path
}

// WaitUntil polls condition until it is true, and fails the test after DefaultTimeout.
func WaitUntil(t testing.TB, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(DefaultTimeout); !condition(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "timed out after %v waiting for %s", DefaultTimeout, description)
	}
}
