// Package mcpmessage parses the JSON-RPC frames of MCP and bounds the strings that are kept from
// them. Parsed values are substrings of the message, so retaining one retains the whole message.
package mcpmessage

import "github.com/otelcolmcp/otelcol-mcp/internal/rawjson"

// Frame is a single request, notification or response: a whole message or one element of a batch.
// A member that is absent is empty, as is a null member other than Result.
type Frame struct {
	// Text is the frame's complete JSON text.
	Text                      rawjson.Value
	Method                    string
	ID, Params, Result, Error rawjson.Value
}

// ParseFrame extracts the JSON-RPC members of text, which must be valid JSON or empty.
func ParseFrame(text rawjson.Value) Frame {
	frame := Frame{Text: text}
	for key, value := range text.Members() {
		if value == "null" && key != "result" {
			continue
		}
		switch key {
		case "method":
			frame.Method = value.Str()
		case "id":
			frame.ID = value
		case "params":
			frame.Params = value
		case "result":
			frame.Result = value
		case "error":
			frame.Error = value
		}
	}
	return frame
}

// IsJSONRPC reports whether the frame has a method, a result or an error.
func (f *Frame) IsJSONRPC() bool { return f.Method != "" || f.Result != "" || f.Error != "" }

// IsRequest reports whether the frame expects a response.
func (f *Frame) IsRequest() bool { return f.Method != "" && f.ID != "" }

// NewResponse encodes the successful response to the request with id.
func NewResponse(id, result rawjson.Value) rawjson.Value {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":` + result + "}"
}
