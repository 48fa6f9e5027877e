//go:build unix

package process

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// processGroup is a process group ID.
type processGroup int

// sendSignal reports whether signal was sent to at least one process.
func (g processGroup) sendSignal(signal syscall.Signal) bool {
	return syscall.Kill(-int(g), signal) == nil
}

// stop sends SIGTERM, and SIGKILL after at most gracePeriod.
func (g processGroup) stop(gracePeriod time.Duration) {
	if g.sendSignal(syscall.SIGTERM) {
		g.waitForExit(gracePeriod)
		g.sendSignal(syscall.SIGKILL)
	}
}

// waitForExit polls until the group has exited or timeout has elapsed. Only a parent can call wait(2).
func (g processGroup) waitForExit(timeout time.Duration) {
	deadline := time.Now().Add(timeout)
	pollInterval := time.Millisecond
	for time.Now().Before(deadline) && g.isRunning() {
		time.Sleep(pollInterval)
		pollInterval = min(2*pollInterval, 50*time.Millisecond)
	}
}

func (g processGroup) isRunning() bool { return g.sendSignal(0) && !g.hasOnlyZombies() }

// hasOnlyZombies reports whether /proc lists all members of the group as zombies. kill(2) succeeds for a
// zombie until init reaps it, which may never happen in a container.
func (g processGroup) hasOnlyZombies() (hasMembers bool) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // pid (name) state parent group …
		fields := strings.SplitN(string(stat[bytes.LastIndexByte(stat, ')')+1:]), " ", 5)
		if len(fields) < 5 || fields[3] != strconv.Itoa(int(g)) {
			continue
		}
		if fields[1] != "Z" {
			return false
		}
		hasMembers = true
	}
	return hasMembers
}
