package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/installer"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy"
)

// subcommands maps a first argument to its function. Each returns a usage error or the installer's result.
var subcommands = map[string]func(args []string) error{"install": runInstall, "uninstall": runUninstall, "doctor": runDoctor}

func runInstall(args []string) error {
	flagSet := newFlagSet()
	flags := registerProxyFlags(flagSet, func(string) string { return "" }) // clients do not inherit this shell's variables
	request := newRequest()
	flagSet.VisitAll(func(f *flag.Flag) {
		if f.Name != "name" {
			f.Value = &forwardedFlag{Value: f.Value, name: f.Name, options: &request.Options}
		}
	})
	if err := parseRequest(flagSet, args, &request); err != nil {
		return err
	}
	config, err := flags.buildConfig()
	if err != nil {
		return err
	}
	request.Name = config.Name
	if request.Name != "" && len(request.ServerNames) != 1 {
		return errors.New("--name requires exactly one --server")
	}
	return installer.Install(request)
}

func runUninstall(args []string) error {
	request := newRequest()
	if err := parseRequest(newFlagSet(), args, &request); err != nil {
		return err
	}
	return installer.Uninstall(request)
}

func runDoctor(args []string) error {
	flagSet := newFlagSet()
	flags := registerProxyFlags(flagSet, os.Getenv)
	paths, err := parseInterspersed(flagSet, args)
	if err != nil {
		return err
	}
	config, err := flags.buildConfig()
	if err != nil {
		return err
	}
	return installer.Diagnose(installer.DoctorRequest{
		Paths:               paths,
		ExecutablePath:      findExecutable(),
		Collector:           config.Collector,
		IsCollectorExplicit: flags.endpoint != "",
		ParseWrapperOptions: parseWrapperOptions,
		Output:              os.Stdout,
	})
}

// parseWrapperOptions returns the configuration that a wrapped entry gets from its options and its environment.
func parseWrapperOptions(args []string, environment map[string]string) (stdioproxy.Config, error) {
	flagSet := newFlagSet()
	flags := registerProxyFlags(flagSet, func(name string) string { return cmp.Or(environment[name], os.Getenv(name)) })
	if err := flagSet.Parse(args); err != nil {
		return stdioproxy.Config{}, explainFlagError(err)
	}
	return flags.buildConfig()
}

func newFlagSet() *flag.FlagSet {
	flagSet := flag.NewFlagSet("mcptap", flag.ContinueOnError)
	flagSet.SetOutput(io.Discard)
	return flagSet
}

func newRequest() installer.Request {
	return installer.Request{ExecutablePath: findExecutable(), Output: os.Stdout}
}

func parseRequest(flagSet *flag.FlagSet, args []string, request *installer.Request) (err error) {
	flagSet.BoolVar(&request.IsDryRun, "dry-run", false, "")
	flagSet.Func("server", "", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			request.ServerNames = append(request.ServerNames, strings.TrimSpace(name))
		}
		return nil
	})
	request.Paths, err = parseInterspersed(flagSet, args)
	return err
}

// parseInterspersed accepts flags after operands too: package flag alone would take a final --dry-run for a file.
func parseInterspersed(flagSet *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flagSet.Parse(args); err != nil {
			return nil, explainFlagError(err)
		}
		isAfterSeparator := slices.Contains(args[:len(args)-flagSet.NArg()], "--")
		if flagSet.NArg() == 0 || isAfterSeparator {
			return append(operands, flagSet.Args()...), nil
		}
		operands = append(operands, flagSet.Arg(0))
		args = flagSet.Args()[1:]
	}
}

// forwardedFlag appends each use of a flag to the options that install writes into the entries.
type forwardedFlag struct {
	flag.Value
	name    string
	options *[]string
}

func (f *forwardedFlag) IsBoolFlag() bool {
	boolFlag, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && boolFlag.IsBoolFlag()
}

func (f *forwardedFlag) Set(value string) (err error) {
	// Clients start their servers in other working directories.
	if strings.HasSuffix(f.name, "-file") {
		if value, err = filepath.Abs(value); err != nil {
			return err
		}
	}
	switch {
	case !f.IsBoolFlag():
		*f.options = append(*f.options, "--"+f.name, value)
	case value == "true":
		*f.options = append(*f.options, "--"+f.name)
	default:
		*f.options = append(*f.options, fmt.Sprintf("--%s=%s", f.name, value))
	}
	return f.Value.Set(value)
}

// findExecutable returns the absolute path by which mcptap was started. Unlike os.Executable it keeps a
// symbolic link, which a package manager's upgrade leaves valid.
func findExecutable() string {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		path, _ = os.Executable()
	}
	absolutePath, _ := filepath.Abs(path)
	return absolutePath
}
