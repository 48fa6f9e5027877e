package process

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ForwardedSignals lists the signals that a wrapper should forward to the command.
var ForwardedSignals = []os.Signal{syscall.SIGTERM, os.Interrupt}

// watchdog is a job object that contains this process and, by inheritance, its descendants. Its only handle
// is closed when this process exits for any reason, and Windows then terminates the other members.
type watchdog struct{ job windows.Handle }

// RunIfWatchdog does nothing on Windows, where the watchdog is not a process.
func RunIfWatchdog() {}

// ReplaceProcess runs argv on the current standard streams and exits with its exit code, because Windows
// has no exec system call. It returns only if argv cannot start.
func ReplaceProcess(argv []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the command handles Ctrl+C itself
	tree, err := Start(argv, os.Stdin, os.Stdout)
	if err == nil {
		os.Exit(tree.GetExitCode())
	}
	return err
}

// Signal does nothing on Windows: the console delivers its events to every process attached to it.
func (*Tree) Signal(os.Signal) {}

func buildCommand(argv []string) (*exec.Cmd, error) {
	path, err := lookPath(argv[0])
	if err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(path))
	if extension != ".cmd" && extension != ".bat" {
		return &exec.Cmd{Path: path, Args: argv}, nil
	}
	line, err := buildBatchCommandLine(filepath.Clean(path), argv[1:])
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return cmd, nil
}

func (t *Tree) start() error {
	t.watchdog.start()
	return t.cmd.Start()
}

// stopProcesses only waits, because Windows has no SIGTERM. Descendants terminate with this process.
func (t *Tree) stopProcesses(gracePeriod time.Duration) {
	select {
	case <-t.exited:
	case <-time.After(gracePeriod):
	}
}

// start ignores errors, because the command must run even without a job object.
func (w *watchdog) start() {
	var err error
	if w.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// Without BREAKAWAY_OK, starting a process with CREATE_BREAKAWAY_FROM_JOB would fail.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, err = windows.SetInformationJobObject(w.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))) //nolint:gosec // the API takes an address
	if err == nil {
		_ = windows.AssignProcessToJobObject(w.job, windows.CurrentProcess())
	}
}
