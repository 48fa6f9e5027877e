//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// watchdogArgument makes the current executable run as a watchdog.
const watchdogArgument = "--guard-process-group"

// The watchdog's delays before SIGTERM and SIGKILL are short, because the parent was killed forcibly.
const (
	watchdogSIGTERMDelay = 200 * time.Millisecond
	watchdogGracePeriod  = 800 * time.Millisecond
)

// watchdog is a second process that stops the command's process group when this process dies. It detects
// that as EOF on a pipe whose only writer is this process. Linux's parent-death signal would reach only
// the direct child, which is often a shell or npx, and macOS has no such signal.
type watchdog struct {
	cmd *exec.Cmd
	// pipe is the watchdog's standard input, which carries the process group ID.
	pipe io.Writer
}

// RunIfWatchdog must be the first call of a program that uses Start. It does not return in the process
// that Start runs as the watchdog.
func RunIfWatchdog() {
	if len(os.Args) != 2 || os.Args[1] != watchdogArgument {
		return
	}
	signal.Ignore(ForwardedSignals...)
	var group processGroup
	if _, err := fmt.Scanln(&group); err == nil && group > 1 {
		_, _ = io.Copy(io.Discard, os.Stdin)
		group.waitForExit(watchdogSIGTERMDelay)
		group.stop(watchdogGracePeriod)
	}
	os.Exit(0)
}

// start leaves cmd nil on failure, because the command must run even without a watchdog.
func (w *watchdog) start() {
	executable, err := os.Executable()
	if err != nil {
		return
	}
	cmd := exec.Command(executable, watchdogArgument)
	// A separate process group lets the watchdog survive a signal to this process's group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	w.cmd = cmd
	w.pipe = pipe
}

func (w *watchdog) watchGroup(group processGroup) {
	if w.cmd != nil {
		fmt.Fprintln(w.pipe, group)
	}
}

func (w *watchdog) stop() {
	if w.cmd != nil {
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
	}
}
