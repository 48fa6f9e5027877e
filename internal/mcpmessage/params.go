package mcpmessage

import "github.com/otelcolmcp/otelcol-mcp/internal/rawjson"

// Params holds the members of a request's params that are used. An absent member is empty.
type Params struct {
	Name, URI, Arguments, Meta, Cursor, TaskID, RequestState, InputResponses, ClientInfo rawjson.Value
}

// ParseParams extracts the members of object in one pass.
func ParseParams(object rawjson.Value) (params Params) {
	for key, value := range object.Members() {
		switch key {
		case "name":
			params.Name = value
		case "uri":
			params.URI = value
		case "arguments":
			params.Arguments = value
		case "_meta":
			params.Meta = value
		case "cursor":
			params.Cursor = value
		case "taskId":
			params.TaskID = value
		case "requestState":
			params.RequestState = value
		case "inputResponses":
			params.InputResponses = value
		case "clientInfo":
			params.ClientInfo = value
		}
	}
	return params
}
