// Package ui_test checks the store and the web UI in the built collector, on the default configuration.
package ui_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/demo/sample"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// markupText would change a page that did not keep it as text. It ends with a zero-width space and a bidi override.
const markupText = `"'></pre></title><img src=x class=injected><script>document.title="changed"</script>{{.}}` + "\u200b\u202e"

func newCollector(configs ...string) *testharness.Collector {
	defaultConfig := testharness.ResolveRepositoryPath("config", "default.yaml")
	return &testharness.Collector{Configs: append([]string{defaultConfig, testharness.LoopbackConfig}, configs...)}
}

func startWithSample(t *testing.T) *testharness.Collector {
	// Under the race detector, the recording can take longer than the default write_timeout.
	c := newCollector("receivers::mcp::ingest::write_timeout: 5m").Start(t)
	recording := sample.GenerateRecording(time.Now())
	c.Send(recording)
	c.WaitForStoredEvents(strings.Count(recording, "\n"))
	testharness.WaitUntil(t, "the findings", func() bool {
		findings := string(c.QueryUI("security").Get("findings"))
		return strings.Contains(findings, `"MCPG013"`) && strings.Contains(findings, `"kind":"result"`)
	})
	return c
}

// sendMarkupEvents sends two listings, a failed call and a line of output, with markupText in each recorded field.
func sendMarkupEvents(c *testharness.Collector) {
	text := rawjson.Quote(markupText)
	formatEvent := func(eventType, members string) string {
		return fmt.Sprintf(`{"event_type":%[1]q,"session_id":%[2]s,"server_name":%[2]s,"client_name":%[2]s,"identify_actor_given_id":%[2]s,%[3]s}`, eventType, text, members)
	}
	for _, description := range []rawjson.Value{`"Adds."`, text} {
		c.Send(formatEvent("mcp:tools/list", fmt.Sprintf(`"response":{"tools":[{"name":%s,"description":%s}]}`, text, description)))
	}
	c.Send(formatEvent("mcp:tools/call", fmt.Sprintf(`"resource_name":%[1]s,"user_intent":%[1]s,"duration":5000,"is_error":true,"error":{"message":%[1]s},`+
		`"parameters":{"arguments":{%[1]s:%[1]s}},"response":{"content":[{"type":"text","text":%[1]s}]}`, text)))
	c.Send(formatEvent(event.TypeOutput, fmt.Sprintf(`"parameters":{"text":%s}`, text)))
	c.WaitForStoredEvents(4)
}

func searchEvents(c *testharness.Collector, query string) rawjson.Value {
	return c.QueryUI("events?q=" + url.QueryEscape(query)).Get("events")
}

// listTexts returns the text of the member at path in each element of array.
func listTexts(array rawjson.Value, path ...string) (texts []string) {
	for element := range array.Elements() {
		texts = append(texts, element.Get(path...).Text())
	}
	return texts
}
