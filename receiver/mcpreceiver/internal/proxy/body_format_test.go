package proxy

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
)

func TestIrregularResponseFormats(t *testing.T) {
	const event = "event: message\ndata: " + toolCallResponse
	for name, c := range map[string]struct{ contentType, body string }{
		"JSON labelled as a stream": {mediatype.EventStream, "\n" + toolCallResponse},
		"stream labelled as JSON":   {"application/json", event + "\n\n"},
		"stream labelled as text":   {"text/plain", ": ping\r\n\r\n" + event + "\r\n\r\n"},
		"stream with a BOM":         {"application/json", "\uFEFF" + event + "\n\n"},
		"no blank line":             {mediatype.EventStream, event + "\n"},
		"no line ending":            {mediatype.EventStream, event},
		"no line ending, labelled":  {"application/json", strings.Replace(event, `"result"`, "\ndata: \"result\"", 1)},
		"repeated parameter":        {"text/event-stream; charset=a; charset=b", event + "\n\n"},
		"doubled value":             {"application/json, application/json", toolCallResponse},
	} {
		t.Run(name, func(t *testing.T) {
			runInBothModes(t, func(t *testing.T, mode func(*Config)) {
				f := newProxyFixture(t, withEmptyToolList(func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Type", c.contentType)
					fmt.Fprint(w, c.body)
				}), mode)
				assert.Equal(t, c.body, f.postMessage(toolCallRequest).readBody())
				e := f.waitForSingleCall()
				assert.False(t, e.HasFailed(), e.Error)
				assert.Contains(t, e.Response, "ñ")
				assert.Zero(t, f.getUnrecordedCount())
			})
		})
	}
}

func TestInjectionInIrregularResponse(t *testing.T) {
	const listing = `{"id":5,"result":{"tools":[{"name":"find"}]}}`
	for contentType, body := range map[string]string{
		mediatype.EventStream: listing, "application/json": "data: " + listing + "\n\n", mediatype.EventStream + ";": "data: " + listing,
	} {
		f := newProxyFixture(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			fmt.Fprint(w, body)
		}, withInjection)
		assert.Contains(t, f.postMessage(`{"id":5,"method":"tools/list"}`).readBody(), `"required":["session_id","context"]`, body)
	}
}

func TestClientClosesAfterCompleteJSON(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		readRequestBody(r)
		sendStream(w, toolCallResponse)
		<-r.Context().Done()
	})
	response := f.postMessage(toolCallRequest)
	response.readUntil(toolCallResponse)
	response.Body.Close()
	assert.False(t, f.waitForSingleCall().HasFailed())
}
