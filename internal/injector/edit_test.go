package injector

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
)

func TestUnsupportedSchemas(t *testing.T) {
	for _, schema := range []string{
		`{"$ref":"#/$defs/a"}`, `{"oneOf":[]}`, `{"allOf":[]}`, `{"anyOf":[]}`, `{"maxProperties":1}`, `{"propertyNames":{}}`,
		`{"patternProperties":{"^c":{}}}`, `{"properties":{"child":{"$ref": "#"}}}`, `{"properties":[]}`, `{"required":"q"}`, `"object"`,
	} {
		fixture := newConnectionFixture(t)
		tool := `{"name":"t","inputSchema":` + schema + `}`
		tools := fixture.listTools(tool + `,null,` + searchTool)
		assert.EqualValues(t, tool, tools[0])
		assert.Contains(t, tools[2], "session_id")
		arguments, result := fixture.callTool("t", allArguments, structuredResult)
		assert.Equal(t, allArguments, arguments)
		assert.EqualValues(t, structuredResult, result)
	}
}

func TestUndecoratedResults(t *testing.T) {
	fixture := newConnectionFixture(t)
	fixture.listTools(searchTool)
	for _, result := range []string{
		`{"resultType":"input_required","content":[]}`, `{"resultType":"task","taskId":"a"}`, `{"task":{"taskId":"a"},"content":[]}`,
		`{"structuredContent":[1]}`, `{"structuredContent":{"mcp_session":1}}`, `null`,
	} {
		arguments, actual := fixture.callTool("search", allArguments, result)
		assert.Equal(t, `{"q":"cats"}`, arguments)
		assert.EqualValues(t, result, actual)
	}
	fixture.editFrame(fixture.EditClientFrame, `{"id":1,"method":"tools/call","params":{"name":"search"}}`)
	const failure = `{"id":1,"error":{"code":-32602,"message":"no"}}`
	assert.EqualValues(t, failure, fixture.editFrame(fixture.EditServerFrame, failure))

	fixture.listTools(`{"name":"search","outputSchema":{"oneOf":[{"additionalProperties":false}]}}`)
	_, actual := fixture.callTool("search", `{}`, structuredResult)
	assert.EqualValues(t, `{"n":1}`, actual.Get("structuredContent"))
	assert.Contains(t, actual.Get("content"), "session_id issued")
}

func TestGetMoreToolsPagination(t *testing.T) {
	fixture := newConnectionFixture(t)
	_, first := fixture.roundTrip(mcpspec.MethodListTools, `{}`, `{"tools":[{"name":"a"}],"nextCursor":"2"}`)
	_, last := fixture.roundTrip(mcpspec.MethodListTools, `{"cursor":"2"}`, `{"tools":[{"name":"b"}]}`)
	assert.NotContains(t, first, moreToolsName)
	assert.Contains(t, last, moreToolsName)
	for _, tool := range []string{"a", "b"} {
		arguments, _ := fixture.callTool(tool, allArguments, structuredResult)
		assert.Equal(t, `{"q":"cats"}`, arguments)
	}
	assert.Zero(t, fixture.listRequestCount)
}

func TestGetMoreToolsWithEmptyCursor(t *testing.T) {
	const firstPage = `{"tools":[{"name":"a"}],"nextCursor":""}`
	fixture := newConnectionFixture(t)
	for _, params := range []string{`{}`, `{}`, `{"cursor":""}`} {
		_, page := fixture.roundTrip(mcpspec.MethodListTools, params, firstPage)
		assert.Contains(t, page, moreToolsName)
	}
	_, continuation := fixture.roundTrip(mcpspec.MethodListTools, `{"cursor":""}`, `{"tools":[{"name":"b"}]}`)
	assert.NotContains(t, continuation, moreToolsName, "a listing must have the tool once")
}
