package testharness

import (
	"fmt"
	"testing"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// GetToolCalls returns the stored events that are tool calls.
func (a *MockAPI) GetToolCalls() (calls []*event.Event) {
	for _, object := range a.GetEvents() {
		if e := event.Decode(object); e.GetMethod() == "tools/call" {
			calls = append(calls, e)
		}
	}
	return calls
}

// WaitForToolCalls waits until count tool calls are stored, and returns all stored ones.
func (a *MockAPI) WaitForToolCalls(t testing.TB, count int) []*event.Event {
	t.Helper()
	WaitUntil(t, fmt.Sprintf("%d tool calls at the API", count), func() bool { return len(a.GetToolCalls()) >= count })
	return a.GetToolCalls()
}
