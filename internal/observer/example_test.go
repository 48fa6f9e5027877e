package observer_test

import (
	"fmt"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

// A stdio transport passes each line to the connection and writes the returned Action.
func Example() {
	options, _ := injector.ParseOptions("context")
	recorder := observer.New(observer.Config{
		Inject: options,
		Emit:   func(e *event.Event) { fmt.Printf("%s %q %q\n", e.Type, e.ResourceName, e.UserIntent) },
	})
	connection := recorder.OpenConnection(observer.ConnectionInfo{Transport: observer.TransportPipe})

	connection.HandleMessage(observer.Client, []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	connection.HandleMessage(observer.Server, []byte(`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"find"}]}}`))
	action := connection.HandleMessage(observer.Client, []byte(
		`{"id":2,"method":"tools/call","params":{"name":"find","arguments":{"q":"cats","context":"Looking for pets"}}}`+"\n"))
	fmt.Printf("to the server: %s", action.Forward)

	// A line longer than GetMaxMessageBytes is relayed as it arrives, and copied to a StreamTruncator.
	var truncator observer.StreamTruncator
	fmt.Fprint(&truncator, `{"result":{"content":[]},`)
	fmt.Fprint(&truncator, `"jsonrpc":"2.0","id":2}`)
	connection.Observe(truncator.BuildMessage(observer.Server))

	connection.HandleMessage(observer.Client, []byte(`{"jsonrpc":"2.0","id":3,"method":"ping"}`))
	connection.Close(observer.CloseReason{Type: "server_exited", Message: "The server exited with code 3"})
	// Output:
	// mcp:tools/list "" ""
	// agentcat:server_info "" ""
	// to the server: {"id":2,"method":"tools/call","params":{"name":"find","arguments":{"q":"cats"}}}
	// mcp:tools/call "find" "Looking for pets"
	// mcp:ping "" ""
}
