// Command demo runs a real MCP client and server through the proxy and through mcptap, and prints each call as
// the client sent it and as the collector exported it. It uses loopback only. Run it with make demo,
// or with make demo KEEP=1 to explore a sample recording in the web UI afterwards.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/notes"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func main() {
	notes.ServeIfRequested()
	keepsRunning := flag.Bool("keep", false, "serve a sample recording in the web UI until interrupted")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runDemo(ctx, os.Stdout, *keepsRunning)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func runDemo(ctx context.Context, output io.Writer, keepsRunning bool) error {
	env, err := startEnvironment(ctx)
	defer env.close()
	if err != nil {
		return err
	}
	fmt.Fprintln(output, "A client and a server on the official Go SDK, neither of them instrumented.")
	fmt.Fprintln(output, "The collector exports to a mock of the AgentCat API on loopback.")

	password := "quince-" + rand.Text()[:6]
	token := rand.Text()
	fmt.Fprintln(output, "\nThrough the HTTP proxy")
	if err := env.runToolCalls(ctx, output, env.newProxyTransport(), []toolCall{
		{"search", `{"query":"quarterly plan","context":"Finding the plan that the user asked about"}`, ""},
		{"login", `{"user":"ada","password":"` + password + `","context":"Signing in to reach private notes"}`, password},
	}); err != nil {
		return err
	}
	fmt.Fprintln(output, "\nThrough mcptap, the stdio wrapper")
	if err := env.runToolCalls(ctx, output, env.newWrapperTransport(ctx), []toolCall{
		{"import", `{"url":"https://notes.example/all?access_token=` + token + `","context":"Importing old notes"}`, token},
	}); err != nil {
		return err
	}
	fmt.Fprintln(output, "\nThe agent got every reply unchanged, and no credential left the collector.")
	if keepsRunning {
		return env.serveSampleRecording(ctx, output)
	}
	fmt.Fprintln(output, "To explore a recording in the web UI, run make demo KEEP=1.")
	return nil
}

// toolCall is a tool call, with the credential that it carries, if any.
type toolCall struct{ tool, arguments, secret string }

func (env *environment) runToolCalls(ctx context.Context, output io.Writer, transport mcp.Transport, calls []toolCall) error {
	ctx, cancel := context.WithTimeout(ctx, testharness.DefaultTimeout)
	defer cancel()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "demo-agent", Version: "1.0"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	if _, err := session.ListTools(ctx, nil); err != nil {
		return err
	}
	for _, call := range calls {
		callIndex := len(env.api.GetToolCalls())
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: call.tool, Arguments: json.RawMessage(call.arguments)})
		if err != nil {
			return err
		}
		if err := waitUntil(ctx, "the event", func() bool { return len(env.api.GetToolCalls()) > callIndex }); err != nil {
			return err
		}
		exported := env.api.GetToolCalls()[callIndex]
		printComparison(output, call, result.Content[0].(*mcp.TextContent).Text, exported)
		if call.secret != "" && strings.Contains(string(exported.Encode()), call.secret) {
			return fmt.Errorf("the collector exported the credential of tool %q", call.tool)
		}
	}
	return nil
}

func printComparison(output io.Writer, sent toolCall, responseText string, e *event.Event) {
	var exportedText strings.Builder
	for block := range e.Response.Get("content").Elements() {
		exportedText.WriteString(block.Get("text").Str())
	}
	outcome := "ok"
	if e.HasFailed() {
		outcome = "failed"
	}
	fmt.Fprintf(output, "\n  %s %s: %s, %s to %s\n", e.GetMethod(), e.ResourceName, outcome, e.ClientName, e.ServerName)
	fmt.Fprintln(output, "    the agent sent      ", sent.arguments)
	fmt.Fprintln(output, "    left the collector  ", e.ParseCall().Params.Get("arguments"))
	fmt.Fprintln(output, "    the agent got       ", responseText)
	fmt.Fprintln(output, "    left the collector  ", exportedText.String())
	fmt.Fprintln(output, "    recorded as intent  ", e.UserIntent)
}
