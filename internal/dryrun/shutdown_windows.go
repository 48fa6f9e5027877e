package dryrun

import "time"

// Windows has no signal that requests a shutdown. The collector runs for shutdownTimeout, so that
// processors flush on their own timers, and the last periodic export supplies the counters.
const (
	shutdownTimeout       = 8 * time.Second
	counterExportInterval = time.Second
)

// wrapCommand returns argv unchanged.
func wrapCommand(argv ...string) []string { return argv }
