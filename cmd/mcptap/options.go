package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy"
)

const (
	// enabledVariable is the environment variable that disables the proxy when it is false.
	enabledVariable    = "AGENTCAT_ENABLED"
	defaultGracePeriod = 5 * time.Second
)

const usage = `Usage: mcptap [options] -- COMMAND [ARGUMENT...]
       mcptap install   [--dry-run] [--server NAME] [options] [FILE...]
       mcptap uninstall [--dry-run] [--server NAME] [FILE...]
       mcptap doctor    [options] [FILE...]

Runs an MCP server that uses stdio, relays its messages, and reports each call to otelcol-mcp.

install wraps the stdio servers in your MCP clients' configuration files, or in each FILE, and gives them
the options. uninstall reverses that. doctor checks the servers, the collector and the spool.

  --dry-run          print the diff and write nothing
  --server NAME      change only this entry; repeat it, or separate names with commas

Options:
  --name NAME        the server's name in the recording ($OTEL_SERVICE_NAME, else the name that it reports)
  --endpoint URL     the collector's ingest API ($MCPTAP_ENDPOINT, else ` + stdioproxy.DefaultEndpoint + `)
  --project ID       the AgentCat project ($AGENTCAT_PROJECT_ID)
  --inject LIST      add to the server's tools: context, session_id, agent_id, get_more_tools
  --context-description TEXT
                     the description of the injected context parameter
  --sdk-reports WHEN whether an AgentCat SDK in the server reports its calls: auto, yes or no (auto)
  --enforce          keep new, changed and poisoned tools from the model until mcpguard approve accepts them
  --pins-file FILE   the pins of --enforce (pins.json in the state directory)
  --allow-tools LIST with --enforce, block all other tools; names or patterns with *, separated by commas
  --deny-tools LIST  with --enforce, block these tools
  --token-file FILE  bearer token for the collector ($MCPTAP_TOKEN_FILE, or the token in $MCPTAP_TOKEN)
  --ca-file FILE     PEM authorities to trust instead of the system's ($MCPTAP_CA_FILE)
  --cert-file FILE   PEM client certificate ($MCPTAP_CERT_FILE)
  --key-file FILE    its key, unless it is in the same file ($MCPTAP_KEY_FILE)
  --grace DURATION   how long the server may run after its input is closed (5s)
  --version          print the version

With AGENTCAT_ENABLED=false the command runs directly, without the proxy, unless --enforce is set.
`

// options is the parsed command line. If isDisabled or showVersion is true, proxy is not validated.
type options struct {
	proxy       stdioproxy.Config
	isDisabled  bool
	showVersion bool
}

func parseOptions(args []string) (options, error) {
	parsed := options{isDisabled: isFalseValue(os.Getenv(enabledVariable))}
	flagSet := newFlagSet()
	flagSet.BoolVar(&parsed.showVersion, "version", false, "")
	flags := registerProxyFlags(flagSet, os.Getenv)
	err := flagSet.Parse(args)
	if err != nil {
		return parsed, explainFlagError(err)
	}
	parsed.isDisabled = parsed.isDisabled && !flags.isEnforcing
	switch {
	case parsed.showVersion:
		return parsed, nil
	case flagSet.NArg() == 0:
		return parsed, errors.New("COMMAND is required; specify the server's command after --")
	case !parsed.isDisabled:
		parsed.proxy, err = flags.buildConfig()
	}
	parsed.proxy.Command = flagSet.Args()
	return parsed, err
}

// proxyFlags holds the unvalidated values of the flags that configure the proxy.
type proxyFlags struct {
	// config receives the flags that need no parsing beyond that of package flag.
	config                                   stdioproxy.Config
	endpoint, sdkReports, contextDescription string
	// injectLists has one comma-separated list for each --inject.
	injectLists []string
	isEnforcing bool
	enforce     enforcer.Config
}

// registerProxyFlags defines the proxy's flags on flagSet, with defaults from the environment variables that getVariable returns.
func registerProxyFlags(flagSet *flag.FlagSet, getVariable func(name string) string) *proxyFlags {
	flags := new(proxyFlags)
	collector := &flags.config.Collector
	collector.Token = getVariable(stdioproxy.TokenVariable)
	flagSet.StringVar(&flags.config.Name, "name", "", "")
	flagSet.StringVar(&flags.sdkReports, "sdk-reports", "", "")
	flagSet.StringVar(&flags.contextDescription, "context-description", "", "")
	flagSet.StringVar(&flags.endpoint, "endpoint", getVariable("MCPTAP_ENDPOINT"), "")
	flagSet.StringVar(&flags.config.ProjectID, "project", getVariable(event.ProjectVariable), "")
	flagSet.Func("inject", "", func(list string) error {
		flags.injectLists = append(flags.injectLists, list)
		return nil
	})
	flagSet.BoolVar(&flags.isEnforcing, "enforce", false, "")
	flagSet.StringVar(&flags.enforce.PinsFile, "pins-file", "", "")
	flagSet.Func("allow-tools", "", newListParser(&flags.enforce.AllowTools))
	flagSet.Func("deny-tools", "", newListParser(&flags.enforce.DenyTools))
	flagSet.StringVar(&collector.TokenFile, "token-file", getVariable("MCPTAP_TOKEN_FILE"), "")
	flagSet.StringVar(&collector.CAFile, "ca-file", getVariable("MCPTAP_CA_FILE"), "")
	flagSet.StringVar(&collector.CertFile, "cert-file", getVariable("MCPTAP_CERT_FILE"), "")
	flagSet.StringVar(&collector.KeyFile, "key-file", getVariable("MCPTAP_KEY_FILE"), "")
	flagSet.DurationVar(&flags.config.GracePeriod, "grace", defaultGracePeriod, "")
	return flags
}

// buildConfig validates the parsed flags and returns the configuration, without its Command.
func (f *proxyFlags) buildConfig() (stdioproxy.Config, error) {
	config := f.config
	if config.GracePeriod <= 0 {
		return config, fmt.Errorf("--grace must be positive, such as %v, got %v", defaultGracePeriod, config.GracePeriod)
	}
	if config.Collector.KeyFile != "" && config.Collector.CertFile == "" {
		return config, errors.New("--key-file requires --cert-file")
	}
	if f.isEnforcing {
		config.Enforce = &f.enforce
	} else if f.enforce.HasSettings() {
		return config, errors.New("--pins-file, --allow-tools and --deny-tools require --enforce")
	}
	config.Name = strings.TrimSpace(config.Name)
	config.ProjectID = strings.TrimSpace(config.ProjectID)
	if config.ProjectID != "" {
		if err := event.ValidateProjectID(config.ProjectID); err != nil {
			return config, fmt.Errorf("--project or %s %w", event.ProjectVariable, err)
		}
	}
	var err error
	config.Inject, err = injector.ParseOptions(f.injectLists...)
	if err != nil {
		return config, fmt.Errorf("--inject: %w", err)
	}
	config.Inject.ContextDescription = strings.TrimSpace(f.contextDescription)
	if config.Inject.ContextDescription != "" && !config.Inject.Context {
		return config, errors.New("--context-description requires --inject context")
	}
	config.SDKReports, err = observer.ParseSDKReports(f.sdkReports)
	if err != nil {
		return config, fmt.Errorf("--sdk-reports %w", err)
	}
	config.Collector.Endpoint, err = stdioproxy.ParseEndpoint(f.endpoint)
	if err != nil {
		return config, fmt.Errorf("--endpoint or MCPTAP_ENDPOINT %w", err)
	}
	return config, nil
}

// newListParser returns a flag function that appends the items of a comma-separated list to names.
func newListParser(names *[]string) func(string) error {
	return func(list string) error {
		items := strings.Fields(strings.ReplaceAll(list, ",", " "))
		if len(items) == 0 {
			return errors.New("must name at least one tool")
		}
		*names = append(*names, items...)
		return nil
	}
}

// explainFlagError rewrites the error for an undefined flag. A common cause is "--project ID" as a single
// item in mcp.json, where no shell splits it.
func explainFlagError(err error) error {
	argument, isUndefined := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !isUndefined {
		return err
	}
	name, _, hasValue := strings.Cut(argument, " ")
	if hasValue {
		return fmt.Errorf(`--%s and its value must be separate items of "args"`, name)
	}
	return fmt.Errorf("unknown option --%s", name)
}

func isFalseValue(value string) bool {
	return slices.Contains([]string{"false", "0", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
}
