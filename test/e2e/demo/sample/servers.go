package sample

import (
	"fmt"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

type tool struct {
	name, description string
	parameters        []string
	// medianMS is the typical duration of a call.
	medianMS float64
}

var toolsByServer = map[string][]tool{
	"files": {
		{"read_file", "Returns the text of a file in the workspace.", []string{"path"}, 4},
		{"write_file", "Creates a file in the workspace, or replaces its text.", []string{"path", "text"}, 9},
		{"search_files", "Lists the lines in the workspace that match a regular expression.", []string{"pattern"}, 60},
		{"move_file", "Moves or renames a file or directory. Fails if the destination exists.", []string{"source", "destination"}, 5},
	},
	"memory": {
		{"create_entities", "Adds entities and observations to the knowledge graph.", []string{"entities"}, 14},
		{"search_nodes", "Finds entities by name, type or observation.", []string{"query"}, 22},
		{"delete_entities", "Removes entities, and their relations, from the knowledge graph.", []string{"names"}, 12},
	},
	"tracker": {
		{"search_issues", "Searches issues by text.", []string{"query"}, 180},
		{"get_issue", "Returns one issue with its comments.", []string{"id"}, 95},
		{"add_comment", "Adds a comment to an issue.", []string{"id", "text"}, 240},
		{"create_milestone", "Creates a milestone in a project, with a title, a due date and a description.", []string{"project", "title", "due", "description"}, 200},
		{"get_more_tools", "Reports a capability that this server lacks.", []string{"context"}, 1},
	},
	"database": {
		{"query", "Runs one read-only SQL statement.", []string{"sql"}, 45},
		{"describe_table", "Returns the columns of a table.", []string{"table"}, 12},
	},
	"web": {{"fetch", "Returns the text of a web page.", []string{"url"}, 420}},
}

// revisedSearchIssues replaces search_issues part-way through the recording. It is slower and fails more often.
var revisedSearchIssues = tool{
	"search_issues", "Searches the issues of one project by text. Closed issues are included.", []string{"query", "project"}, 520,
}

func (t tool) encode() rawjson.Value {
	var properties rawjson.Builder
	for _, name := range t.parameters {
		properties.AddRaw(name, `{"type":"string"}`)
	}
	return rawjson.Value(fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":{"type":"object","properties":%s,"required":["%s"]}}`,
		t.name, t.description, properties.Build(), strings.Join(t.parameters, `","`)))
}
