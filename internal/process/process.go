// Package process runs a command so that the command and its descendants terminate with the current
// process, even after SIGKILL.
package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Tree is a running command and its descendants.
type Tree struct {
	cmd      *exec.Cmd
	watchdog watchdog
	exited   chan struct{}
}

// Start runs argv with the working directory, environment and standard error of the current process.
func Start(argv []string, stdin, stdout *os.File) (*Tree, error) {
	return StartWithStderr(argv, stdin, stdout, os.Stderr)
}

// StartWithStderr is like Start, but redirects the command's standard error to stderr.
func StartWithStderr(argv []string, stdin, stdout, stderr *os.File) (*Tree, error) {
	return Command{Argv: argv}.Start(stdin, stdout, stderr)
}

// Command is a program with its surroundings.
type Command struct {
	Argv []string
	// Environment holds NAME=value pairs that override those of the current process.
	Environment []string
	// Directory is the working directory, or "" for that of the current process.
	Directory string
}

// Start runs c with the given standard streams.
func (c Command) Start(stdin, stdout, stderr *os.File) (*Tree, error) {
	argv := slices.Clone(c.Argv)
	if c.Directory != "" && filepath.Base(argv[0]) != argv[0] && !filepath.IsAbs(argv[0]) {
		argv[0], _ = filepath.Abs(filepath.Join(c.Directory, argv[0])) // on failure, the lookup reports it
	}
	cmd, err := buildCommand(argv)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Environ(), c.Environment...)
	cmd.Dir = c.Directory
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	tree := &Tree{cmd: cmd, exited: make(chan struct{})}
	if err := tree.start(); err != nil {
		return nil, err
	}
	go func() {
		_ = tree.cmd.Wait() // GetExitCode reports the result
		close(tree.exited)
	}()
	return tree, nil
}

// Exited returns a channel that is closed when the command has exited. Descendants may still be running.
func (t *Tree) Exited() <-chan struct{} { return t.exited }

// GetExitCode waits for the command and returns its exit code or, by shell convention, 128 plus the
// number of the signal that terminated it.
func (t *Tree) GetExitCode() int {
	<-t.exited
	status, ok := t.cmd.ProcessState.Sys().(syscall.WaitStatus)
	if ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return t.cmd.ProcessState.ExitCode()
}

// Stop requests the termination of the remaining processes, kills them after gracePeriod, and releases the Tree.
func (t *Tree) Stop(gracePeriod time.Duration) {
	t.stopProcesses(gracePeriod)
	_ = t.cmd.Process.Kill() // the command may have left its process group
	<-t.exited
}

// lookPath resolves name as a shell does. Package exec rejects a match in a relative directory of PATH,
// such as node_modules/.bin; that is allowed here because the user specified the command.
func lookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrDot) {
		err = nil
	}
	return path, err
}
