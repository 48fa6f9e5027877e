package proxy

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

// editLabelledJSON applies injection to a response whose Content-Type is not that of an event stream.
func (x *exchange) editLabelledJSON(response *http.Response, encoding string) error {
	if encoding == "" {
		var format bodyFormat
		response.Body, format = sniffBody(response.Body)
		if format == formatEventStream {
			removeBodyHeaders(response)
			response.Body = x.newStreamEditor(response.Body)
			return nil
		}
	}
	return x.editMessage(response, encoding)
}

// editLabelledStream edits a response whose Content-Type is that of an event stream.
func (x *exchange) editLabelledStream(response *http.Response, encoding string) {
	removeBodyHeaders(response)
	response.Body = &lazyEditor{ReadCloser: decodeBody(response.Body, encoding), exchange: x}
}

func removeBodyHeaders(response *http.Response) {
	response.ContentLength = -1
	response.Header.Del("Content-Length")
	response.Header.Del(headerContentEncoding)
}

// lazyEditor selects the editor of a body on the first Read, so that the headers of a stream are sent before its
// first event arrives.
type lazyEditor struct {
	io.ReadCloser
	exchange   *exchange
	isSelected bool
}

func (e *lazyEditor) Read(buffer []byte) (int, error) {
	if !e.isSelected {
		e.isSelected = true
		if err := e.selectEditor(); err != nil {
			return 0, err
		}
	}
	return e.ReadCloser.Read(buffer)
}

func (e *lazyEditor) selectEditor() error {
	body, format := sniffBody(e.ReadCloser)
	if format != formatJSON || e.exchange.connection == nil {
		e.ReadCloser = e.exchange.newStreamEditor(body)
		return nil
	}
	message := &http.Response{Body: body, ContentLength: -1, Header: http.Header{}}
	err := e.exchange.editMessage(message, "")
	e.ReadCloser = message.Body
	return err
}

// editMessage applies injection to a response that contains one message. It only records a body that it cannot edit.
func (x *exchange) editMessage(response *http.Response, encoding string) error {
	captureBody := func() { x.captureBody(response, encoding, false) }
	return x.editBody(response, x.route.observer.GetMaxMessageBytes(), func(text string) (string, bool) {
		if sniffFormat(text) == formatEventStream { // compressed, so that editLabelledJSON could not detect it
			edited, _ := io.ReadAll(x.newStreamEditor(io.NopCloser(strings.NewReader(text))))
			return string(edited), true
		}
		action, isChanged := x.processServerMessage(&observer.Message{From: observer.Server, Text: text, At: time.Now()})
		return action.GetForwardText(), isChanged
	}, captureBody)
}

// editBody replaces the body of response with the result of edit, which receives the decoded body. If the body
// exceeds maxBytes or the memory budget, or cannot be decoded, editBody leaves it unchanged and calls onSkip, which
// may be nil.
func (x *exchange) editBody(response *http.Response, maxBytes int, edit func(string) (string, bool), onSkip func()) error {
	raw, isComplete, err := x.editMemory.ReadAvailable(response.Body, response.ContentLength, maxBytes)
	if err != nil {
		return err
	}
	body := &prefixedBody{prefix: raw, ReadCloser: response.Body}
	response.Body = body
	if isComplete {
		body.err = io.EOF
	}
	text := raw
	if encoding := getContentEncoding(response.Header); isComplete && encoding != "" {
		text, isComplete = x.decodeAll(encoding, raw, maxBytes)
	}
	if !isComplete {
		if onSkip != nil {
			onSkip()
		}
		return nil
	}
	if edited, isChanged := edit(text); isChanged {
		body.prefix = edited
		response.ContentLength = int64(len(edited))
		response.Header.Del(headerContentEncoding)
		response.Header.Set("Content-Length", strconv.Itoa(len(edited)))
	}
	return nil
}
