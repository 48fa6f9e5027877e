// Command mcpguard finds poisoned descriptions in what an MCP server lists, and is also a go vet
// tool that finds them in a server's source.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/otelcolmcp/otelcol-mcp/analysis/mcpguard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/scanner"
	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

const usage = `mcpguard finds hidden text and injected instructions in what MCP servers tell a model.

Usage:
  mcpguard scan [flags] TARGET...       report findings
  mcpguard baseline [flags] TARGET...   pin the current definitions
  mcpguard approve [flags] [TOOL...]    review and accept the tools that enforcement has blocked
  mcpguard rules [RULE...]              list the rules, or explain some
  mcpguard --version
  go vet -vettool=$(which mcpguard) ./...

A TARGET is a JSON or JSON Lines file, an MCP client's configuration file, - for standard input, or an http(s) URL.
A stdio server comes last, as: -- COMMAND [ARG...]

Flags of scan and baseline:
  --baseline FILE         the baseline file; baseline writes ` + defaultBaselinePath + ` by default
  --clients               add the configuration files of your MCP clients
  --start-servers         start and contact the servers in such files without asking
  --header 'NAME: VALUE'  send with each HTTP request; may be repeated
  --server NAME           override the name that the server reports
  --timeout DURATION      timeout for each live server (default 1m)

Flags of scan:
  --format FORMAT         text (default), json or sarif
  --fail-on SEVERITY      info, warning (default), error or never
  --severity RULE=LEVEL   off, info, warning or error; may be repeated
  --waive RULE:NAME:HASH  accept one finding; may be repeated
  --config FILE           severities and waivers, in YAML

Flags of approve:
  --pins-file FILE        the pins of mcptap --enforce or the proxy (default: pins.json in the state directory)
  --server NAME           only the tools of this server
  --yes                   accept without asking

Exit status: 0 clean, 1 findings at or above --fail-on, 2 failure.
`

const (
	exitClean = iota
	exitFindings
	exitFailure
)

type standardStreams struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// printDiagnostic writes message to stderr. It escapes message, which may quote a server or a file.
func (s standardStreams) printDiagnostic(message string) {
	fmt.Fprintln(s.stderr, "mcpguard:", guard.EscapeInvisible(message))
}

func main() {
	process.RunIfWatchdog()
	if isVetInvocation(os.Args[1:]) {
		unitchecker.Main(mcpguard.Analyzer)
	}
	os.Exit(runCommand(os.Args[1:], standardStreams{os.Stdin, os.Stdout, os.Stderr}))
}

// isVetInvocation reports whether args has one of the three forms with which the go command runs a vet tool.
func isVetInvocation(args []string) bool {
	if len(args) == 0 || args[0] == "scan" || args[0] == "baseline" || args[0] == "approve" {
		return false
	}
	return args[0] == "-V=full" || args[0] == "-flags" || strings.HasSuffix(args[len(args)-1], ".cfg")
}

func runCommand(args []string, streams standardStreams) int {
	if len(args) == 0 {
		fmt.Fprint(streams.stderr, usage)
		return exitFailure
	}
	var err error
	command := args[0]
	commandArgs := args[1:]
	switch command {
	case "scan":
		err = runScan(commandArgs, streams)
	case "baseline":
		err = runBaseline(commandArgs, streams)
	case "approve":
		err = runApprove(commandArgs, streams)
	case "rules":
		err = runRules(commandArgs, streams)
	case "version", "--version", "-version":
		fmt.Fprintln(streams.stdout, "mcpguard", version.String())
	case "help", "--help", "-help", "-h":
		err = flag.ErrHelp
	default:
		err = fmt.Errorf("unknown command %q: use scan, baseline, approve, rules or help", command)
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(streams.stdout, usage)
	case errors.Is(err, scanner.ErrFindings):
		return exitFindings
	case err != nil:
		streams.printDiagnostic(err.Error())
		return exitFailure
	}
	return exitClean
}
