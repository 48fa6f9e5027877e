package observer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
)

// BenchmarkCall measures a request and its response, each with a text of the given size in bytes.
func BenchmarkCall(b *testing.B) {
	const line = `The fern by the north wall was \"watered\" on day 12, and it has three new fronds.\n`
	for _, inject := range []injector.Options{{}, allOptions} {
		for _, size := range []int{200, 100_000} {
			b.Run(fmt.Sprintf("inject=%t/%d", inject.IsEnabled(), size), func(b *testing.B) {
				text := strings.Repeat(line, size/len(line))
				request := []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"` + text + `","context":"Why"}}}`)
				response := []byte(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"` + text + `"}]}}`)
				connection := New(Config{Inject: inject, Emit: func(*event.Event) {}}).OpenConnection(ConnectionInfo{Transport: TransportPipe})
				connection.HandleMessage(Client, []byte(`{"id":1,"method":"tools/list"}`))
				connection.HandleMessage(Server, []byte(`{"id":1,"result":{"tools":[{"name":"echo"}]}}`))
				b.ReportAllocs()
				for b.Loop() {
					connection.HandleMessage(Client, request)
					connection.HandleMessage(Server, response)
				}
			})
		}
	}
}
