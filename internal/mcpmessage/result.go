package mcpmessage

import "github.com/otelcolmcp/otelcol-mcp/internal/rawjson"

// Values of Result.Type.
const (
	ResultComplete      = "complete"
	ResultInputRequired = "input_required"
	ResultTask          = "task"
)

// Result holds the members of a response's result that are used. An absent member is empty.
type Result struct {
	// Text is the result's complete JSON text.
	Text                                                         rawjson.Value
	Content, StructuredContent, Meta, RequestState, Task, TaskID rawjson.Value
	// Type is the resultType member, which only the stateless revisions have.
	Type    string
	IsError bool
}

// ParseResult extracts the members of object in one pass.
func ParseResult(object rawjson.Value) Result {
	result := Result{Text: object}
	for key, value := range object.Members() {
		switch key {
		case "content":
			result.Content = value
		case "structuredContent":
			result.StructuredContent = value
		case "_meta":
			result.Meta = value
		case "requestState":
			result.RequestState = value
		case "task":
			result.Task = value
		case "taskId":
			result.TaskID = value
		case "resultType":
			result.Type = value.Str()
		case "isError":
			result.IsError = value == "true"
		}
	}
	return result
}

// IsFinal reports whether the result ends its call, rather than starting a task or requesting input.
func (r *Result) IsFinal() bool { return (r.Type == "" || r.Type == ResultComplete) && r.Task == "" }
