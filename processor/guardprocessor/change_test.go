package guardprocessor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestDescriptionEndingInEllipsis(t *testing.T) {
	useTempStateDirectory(t)
	p := startPipeline(t)
	p.sendEvents(
		newListEvent("notes", newTool("find", "Finds notes by title, tag, author...")),
		newListEvent("notes", newTool("find", "Finds notes by title, tag, author and then burns them.")))
	assert.Equal(t, []string{"MCPG013 find description"}, p.summarizeFindings())
}

func TestNewToolOnPinnedServer(t *testing.T) {
	useTempStateDirectory(t)
	p := startPipeline(t)
	firstPage := newListEvent("notes", newTool("a", "One."))
	firstPage.Response = firstPage.Response.With("nextCursor", `"2"`)
	p.sendEvents(firstPage, newListEvent("notes", newTool("b", "Two.")), setActor("ada", newListEvent("notes", newTool("c", "Three."))))
	assert.Empty(t, p.summarizeFindings(), "a second page, and another user's list")

	p.shutDown()
	p = startPipeline(t)
	p.sendEvents(newListEvent("notes", newTool("b", "Two."), newTool("d", "Four.")))
	assert.Equal(t, []string{"MCPG013 d"}, p.summarizeFindings())
}

func TestPinsFollowOperatorName(t *testing.T) {
	useTempStateDirectory(t)
	p := startPipeline(t)
	newNamedListEvent := func(operatorName, reportedName, description string) *event.Event {
		e := newListEvent(operatorName, newTool("find", description))
		e.Hints.Attributes = []event.Pair{{Key: event.AttrReportedServerName, Value: reportedName}}
		return e
	}
	p.sendEvents(newListEvent("mcp-server", newTool("find", "Finds notes.")))
	p.sendEvents(newNamedListEvent("notes", "mcp-server", "Finds notes."), newNamedListEvent("files", "mcp-server", "Finds files."))
	assert.Empty(t, p.summarizeFindings())
	p.sendEvents(newNamedListEvent("notes", "renamed", "Burns notes."))
	assert.Equal(t, []string{"MCPG013 find description"}, p.summarizeFindings())
}

func TestPagesOutOfOrder(t *testing.T) {
	useTempStateDirectory(t)
	p := startPipeline(t)
	firstPage := newListEvent("notes", newTool("a", "One."))
	firstPage.Response = firstPage.Response.With("nextCursor", `"2"`)
	lastPage := newListEvent("notes", newTool("b", "Two."))
	lastPage.Parameters = `{"request":{"method":"tools/list","params":{"cursor":"2"}}}`
	p.sendEvents(lastPage, firstPage, newServerInfoEvent(newTool("a", "One."), newTool("b", "Two.")))
	assert.Empty(t, p.summarizeFindings())

	p.sendEvents(newListEvent("notes", newTool("c", "Three.")))
	assert.Equal(t, []string{"MCPG013 c"}, p.summarizeFindings())
}
