//go:build unix

package process

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// ForwardedSignals lists the signals that a wrapper should forward to the command.
var ForwardedSignals = []os.Signal{
	syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2,
}

// ReplaceProcess replaces the current process with argv. It returns only on error.
func ReplaceProcess(argv []string) error {
	cmd, err := buildCommand(argv)
	if err != nil {
		return err
	}
	err = syscall.Exec(cmd.Path, cmd.Args, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) {
		cmd = wrapInShell(cmd)
		err = syscall.Exec(cmd.Path, cmd.Args, os.Environ())
	}
	return err
}

// Signal sends SIGUSR1 and SIGUSR2 to the command only. It sends other signals to the whole process group,
// as a terminal or a supervisor does, because an intermediate shell would not forward them.
func (t *Tree) Signal(signal os.Signal) {
	number, ok := signal.(syscall.Signal)
	isUserSignal := number == syscall.SIGUSR1 || number == syscall.SIGUSR2
	if ok && !isUserSignal {
		processGroup(t.cmd.Process.Pid).sendSignal(number)
		return
	}
	_ = t.cmd.Process.Signal(signal)
}

func buildCommand(argv []string) (*exec.Cmd, error) {
	path, err := lookPath(argv[0])
	return &exec.Cmd{Path: path, Args: argv}, err
}

// wrapInShell returns a command that runs a script without a #! line in /bin/sh, as execvp does.
func wrapInShell(script *exec.Cmd) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{script.Path}, script.Args[1:]...)...)
	cmd.Env = script.Env
	cmd.Dir = script.Dir
	cmd.Stdin = script.Stdin
	cmd.Stdout = script.Stdout
	cmd.Stderr = script.Stderr
	cmd.SysProcAttr = script.SysProcAttr
	return cmd
}

func (t *Tree) start() error {
	t.watchdog.start()
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := t.cmd.Start()
	if errors.Is(err, syscall.ENOEXEC) {
		t.cmd = wrapInShell(t.cmd)
		err = t.cmd.Start()
	}
	if err != nil {
		t.watchdog.stop()
		return err
	}
	t.watchdog.watchGroup(processGroup(t.cmd.Process.Pid))
	return nil
}

func (t *Tree) stopProcesses(gracePeriod time.Duration) {
	processGroup(t.cmd.Process.Pid).stop(gracePeriod)
	t.watchdog.stop()
}
