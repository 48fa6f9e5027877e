package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/term"

	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig"
	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig/clientscan"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/scanner"
)

// stringList is the value of a repeatable flag.
type stringList []string

func (l *stringList) String() string { return strings.Join(*l, ",") }

func (l *stringList) Set(value string) error {
	*l = append(*l, value)
	return nil
}

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("mcpguard", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseTargets adds the flags that scan and baseline share to flags, and parses args.
func parseTargets(flags *flag.FlagSet, args []string, streams standardStreams) (*scanner.Targets, error) {
	targets := &scanner.Targets{Stdin: streams.stdin, Warn: streams.printDiagnostic}
	var headerLines stringList
	flags.Var(&headerLines, "header", "")
	flags.Var(&headerLines, "H", "")
	flags.StringVar(&targets.ServerName, "server", "", "")
	shouldStartServers := flags.Bool("start-servers", false, "")
	shouldFindClients := flags.Bool("clients", false, "")
	flags.DurationVar(&targets.Timeout, "timeout", time.Minute, "")

	separatorIndex := slices.Index(args, "--")
	if separatorIndex >= 0 {
		targets.Command = args[separatorIndex+1:]
		if len(targets.Command) == 0 {
			return nil, errors.New("no command after --")
		}
		args = args[:separatorIndex]
	}
	var err error
	if targets.Locations, err = parseInterspersedFlags(flags, args); err != nil {
		return nil, err
	}
	if *shouldFindClients {
		targets.Locations = append(targets.Locations, clientconfig.FindFiles()...)
	}
	approver := &clientscan.Approver{IsPreapproved: *shouldStartServers, Output: streams.stderr}
	if isTerminal(streams.stdin) {
		approver.Terminal = bufio.NewReader(streams.stdin)
	}
	targets.LoadServers = approver.LoadServers
	if targets.Header, err = parseHeaders(headerLines); err != nil {
		return nil, err
	}
	if targets.Timeout <= 0 {
		return nil, fmt.Errorf("--timeout must be greater than 0, got %s", targets.Timeout)
	}
	if len(targets.Locations)+len(targets.Command) == 0 {
		return nil, errors.New("no target: specify a file, a URL, - for standard input, --clients, or -- COMMAND")
	}
	return targets, nil
}

func isTerminal(input io.Reader) bool {
	file, isFile := input.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// parseInterspersedFlags parses flags before, between and after the positional arguments, which it returns.
func parseInterspersedFlags(flags *flag.FlagSet, args []string) (positionalArgs []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, fmt.Errorf("%w; see mcpguard help", err)
		}
		if flags.NArg() == 0 {
			return positionalArgs, nil
		}
		positionalArgs = append(positionalArgs, flags.Arg(0))
		args = flags.Args()[1:]
	}
}

// parseHeaders parses the --header values. Its error omits the value, which may be a credential.
func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, hasColon := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		value = strings.TrimSpace(value)
		if !hasColon || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, errors.New("--header: expected 'NAME: VALUE' on one line")
		}
		header.Add(name, value)
	}
	return header, nil
}
