package observer

import (
	"cmp"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const maxTasks = 10_000

// taskKey identifies a task across connections, because a stateless client polls on new ones.
// sessionHash is empty without a session.
type taskKey struct{ serverKey, sessionHash, taskID string }

// taskState holds the details that later messages about a task omit: they carry only its ID.
type taskState struct {
	toolName, sessionID string
	// isFailureRecorded is set once an event has recorded the failure, which every later poll repeats.
	isFailureRecorded bool
}

// getTaskState returns the state of c.taskID, creating it if necessary.
func (c *call) getTaskState() *taskState {
	tasks := c.connection.observer.tasks
	key := taskKey{serverKey: c.connection.serverKey, sessionHash: c.connection.sessionHash, taskID: c.taskID}
	task, ok := tasks.Get(key)
	if !ok {
		task = &taskState{}
		tasks.Add(key, task)
	}
	return task
}

// recordTaskResult records a result that creates a task or reports its status.
func (c *call) recordTaskResult(result *mcpmessage.Result) {
	// Revision 2025-11-25 nests the task's members under "task". Later revisions inline them.
	taskObject := result.Task
	hasInlineTask := result.TaskID != "" && (result.Type == mcpmessage.ResultTask || c.taskID != "")
	if taskObject == "" && hasInlineTask {
		taskObject = result.Text
	}
	if c.taskID == "" && c.method == mcpspec.MethodCallTool {
		c.taskID = mcpmessage.TruncateName(taskObject.Get("taskId").Str())
		if c.taskID != "" {
			*c.getTaskState() = taskState{toolName: c.event.ResourceName, sessionID: c.event.SessionID}
		}
	}
	c.recordTaskState(taskObject)
}

// recordTaskState records the status in taskObject, and the error or failed result that it embeds.
func (c *call) recordTaskState(taskObject rawjson.Value) {
	if c.taskID == "" {
		return
	}
	c.setAttribute(attrTaskStatus, mcpmessage.TruncateName(taskObject.Get("status").Str()))
	task := c.getTaskState()
	if task.isFailureRecorded {
		return
	}
	rpcError := taskObject.Get("error")
	result := mcpmessage.ParseResult(taskObject.Get("result"))
	if rpcError.Kind() == rawjson.Object {
		c.setRPCError(rpcError)
	} else if result.IsError {
		c.setToolError(result.Content)
		c.setAttribute(event.AttrErrorType, "tool_error")
	}
	task.isFailureRecorded = c.event.HasFailed()
}

// applyTaskDetails adds the tool name and session of the call that created c.taskID to the event.
func (c *call) applyTaskDetails() {
	if c.taskID == "" {
		return
	}
	task := c.getTaskState()
	c.setAttribute(attrTaskID, c.taskID)
	c.setAttribute(event.AttrToolName, task.toolName)
	c.event.ResourceName = cmp.Or(c.event.ResourceName, task.toolName)
	if task.sessionID != "" {
		c.setSession(task.sessionID)
	}
}
