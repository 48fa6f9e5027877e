// Command mcptap runs an MCP server that uses stdio, relays its messages, and reports each call to
// otelcol-mcp. README.md is its reference.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/installer"
	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

// The exit codes of mcptap itself follow the shell convention.
const (
	exitIncomplete = 1
	exitUsage      = 2
	exitCannotRun  = 126
	exitNotFound   = 127
)

// gcPercent replaces the default GOGC of 100. The live heap is so small that, with the default, large
// messages trigger a garbage collection every few calls.
const gcPercent = 200

// maxProcs is the GOMAXPROCS on every machine. Each of the two relays keeps a P while it blocks in a read. With no P to
// spare, the runtime takes them back and wakes a thread for each message.
const maxProcs = 4

func main() {
	process.RunIfWatchdog()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	if len(args) > 0 && subcommands[args[0]] != nil {
		return reportError(subcommands[args[0]](args[1:]))
	}
	options, err := parseOptions(args)
	switch {
	case err != nil:
		return reportError(err)
	case options.showVersion:
		fmt.Println("mcptap", version.String())
		return 0
	}
	return runProxy(options)
}

// reportError prints err, unless a subcommand has, and returns the exit code for it.
func reportError(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, installer.ErrIncomplete):
		return exitIncomplete
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	}
	fmt.Fprintf(os.Stderr, "mcptap: %v\n\n%s", err, usage)
	return exitUsage
}

// runProxy runs the server command and returns the exit code for mcptap.
func runProxy(options options) int {
	// The server must not inherit the collector's token.
	_ = os.Unsetenv(stdioproxy.TokenVariable)
	command := options.proxy.Command
	if options.isDisabled {
		return reportStartError(command[0], process.ReplaceProcess(command))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	runtime.GOMAXPROCS(maxProcs)
	exitCode, err := stdioproxy.Run(options.proxy)
	if err != nil {
		return reportStartError(command[0], err)
	}
	return exitCode
}

// reportStartError prints why program did not start, and returns the exit code for err.
func reportStartError(program string, err error) int {
	exitCode := exitCannotRun
	hint := ""
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		exitCode = exitNotFound
		firstWord, _, hasArguments := strings.Cut(program, " ")
		if hasArguments {
			// The arguments are omitted, because they may contain a credential.
			program = firstWord + " …"
			hint = `; the command and its arguments must be separate items of "args"`
		}
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err) // the wrapping errors only repeat program
	}
	fmt.Fprintf(os.Stderr, "mcptap: cannot start %q: %v%s\n", program, err, hint)
	return exitCode
}
