//go:build unix

package dryrun

import "time"

const (
	// shutdownTimeout bounds the time in which processors flush their buffers.
	shutdownTimeout = 10 * time.Minute
	// counterExportInterval is long enough that the only export is the one at shutdown.
	counterExportInterval = 24 * time.Hour
)

// wrapCommand returns a command that runs argv with SIGINT ignored.
//
// The collector installs its signal handler only after its receivers accept data, and nothing reports
// when. An earlier signal would kill it before it flushes. A Go program that inherits an ignored SIGINT
// ignores it until signal.Notify, so SIGINT either has no effect or starts a graceful shutdown.
func wrapCommand(argv ...string) []string {
	return append([]string{"/bin/sh", "-c", `trap '' INT; exec "$@"`, "sh"}, argv...)
}
