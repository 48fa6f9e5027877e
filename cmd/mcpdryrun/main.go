// Command mcpdryrun sends a file of events through the processors of a collector configuration, and
// prints what each exporter would send and which rules matched.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/otelcolmcp/otelcol-mcp/internal/dryrun"
	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

const usage = `Usage: mcpdryrun --config FILE [--config FILE...] EVENTS

Puts EVENTS, a JSON Lines file or - for standard input, through the configuration's processors.
Prints what each exporter would send and which rules fired. Nothing is sent anywhere.

  --config FILE     as for the collector
  --receiver ID     where the events enter (the only mcp receiver, else the one named mcp)
  --collector PATH  the collector to run (otelcol-mcp, beside this program or on PATH)
  --version         print the version
`

type arguments struct {
	options dryrun.Options
	// eventPaths holds the positional arguments.
	eventPaths  []string
	showVersion bool
}

func main() {
	process.RunIfWatchdog()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
	} else if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, "mcpdryrun:", textenc.EscapeNonPrintable(line))
		}
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	parsed, err := parseArguments(args)
	switch {
	case err != nil:
		return err
	case parsed.showVersion:
		fmt.Println("mcpdryrun", version.String())
		return nil
	case len(parsed.options.ConfigURIs) == 0 || len(parsed.eventPaths) != 1:
		return errors.New("at least one --config and exactly one EVENTS file are required; see --help")
	}
	options := parsed.options
	options.CollectorLog = os.Stderr
	options.Events = os.Stdin
	if parsed.eventPaths[0] != "-" {
		file, err := os.Open(parsed.eventPaths[0])
		if err != nil {
			return err
		}
		defer file.Close()
		options.Events = file
	}
	report, err := dryrun.Run(ctx, options)
	if err != nil {
		return err
	}
	return report.Print(os.Stdout)
}

func parseArguments(args []string) (parsed arguments, err error) {
	flags := flag.NewFlagSet("mcpdryrun", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("config", "", func(uri string) error {
		parsed.options.ConfigURIs = append(parsed.options.ConfigURIs, uri)
		return nil
	})
	flags.StringVar(&parsed.options.ReceiverID, "receiver", "", "")
	flags.StringVar(&parsed.options.CollectorPath, "collector", "", "")
	flags.BoolVar(&parsed.showVersion, "version", false, "")
	// Flags may also follow the positional argument.
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		parsed.eventPaths = append(parsed.eventPaths, flags.Arg(0))
	}
	return parsed, err
}
