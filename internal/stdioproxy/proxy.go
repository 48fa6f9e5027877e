// Package stdioproxy runs an MCP server that uses the stdio transport, relays its messages to and from
// the client, and delivers an event for each call to the collector.
//
//	stdin  ──▶ relay ──▶ server process ──▶ relay ──▶ clientWriter ──▶ stdout
//	             └─────────▶ recorder ◀───────┴── outputLog ◀── the server's stderr
//	                            └──▶ spool ──▶ sender ──▶ collectorClient
package stdioproxy

import (
	"os"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

// Config configures Run.
type Config struct {
	// Command is the server's program, followed by its arguments. It must not be empty.
	Command []string
	// Name is the operator's name for the server. If it is empty, OTEL_SERVICE_NAME or the name that the
	// server reports applies.
	Name string
	// SDKReports overrides the detection of an AgentCat SDK that reports the server's calls.
	SDKReports observer.SDKReports
	// ProjectID is the AgentCat project of the events. If it is empty, the collector's project applies.
	ProjectID string
	// Inject selects what is added to the server's tools. The zero value leaves all messages unchanged.
	Inject injector.Options
	// Enforce enables enforcement if it is not nil. Run sets its ServerName and OnError.
	Enforce *enforcer.Config
	// GracePeriod is the time from closing the server's input to SIGTERM. SIGKILL follows after half of it.
	GracePeriod time.Duration
	// Collector is the destination of the events.
	Collector CollectorConfig
}

// Run starts config.Command, proxies it on the standard streams of this process until it has exited, and
// returns its exit code. It returns an error only if the command cannot start.
//
// Run installs signal handlers and closes os.Stdout, so a process calls it once. The program must call
// process.RunIfWatchdog first.
func Run(config Config) (exitCode int, err error) {
	server, err := startServerProcess(config.Command)
	if err != nil {
		return 0, err
	}

	log := newLogger(os.Stderr)
	defer log.close()
	sender := startSender(newCollectorClient(config.Collector), log)
	defer sender.close(server.isTerminationRequested)

	client := newClientWriter(os.Stdout)
	recorder := newRecorder(config, server.input, client, sender, log)
	server.supervise(config.GracePeriod, clientStreams{
		relayInput:  func() { recorder.newClientRelay().run(os.Stdin) },
		relayOutput: func() { recorder.newServerRelay().run(&server.output) },
		relayStderr: func() { recorder.relayStderr(os.Stderr, &server.stderr) },
		closeOutput: func() {
			// Pending calls are recorded first, because a client that reads EOF may kill this process.
			recorder.close()
			_ = os.Stdout.Close()
		},
		writeFailed: client.writeFailed,
	})
	recorder.flushOutput()
	return server.tree.GetExitCode(), nil
}
