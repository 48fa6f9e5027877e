package injector

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestUnknownToolArguments(t *testing.T) {
	for name, pages := range map[string]map[string]string{
		"listing fails": nil,
		"not listed":    {"": `{"tools":[]}`},
		"cursor cycle":  {"": `{"tools":[],"nextCursor":"a"}`, "a": `{"tools":[],"nextCursor":"a"}`},
	} {
		fixture := newConnectionFixture(t)
		fixture.pages = pages
		arguments, result := fixture.callTool("search", allArguments, structuredResult)
		assert.Equal(t, allArguments, arguments, name)
		assert.EqualValues(t, structuredResult, result, name)
		assert.LessOrEqual(t, fixture.listRequestCount, 2)
	}
}

func TestListTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fixture := newConnectionFixture(t)
		var request rawjson.Value
		fixture.send = func(_ context.Context, text []byte) error {
			request = rawjson.Value(text)
			return nil
		}
		start := time.Now()
		for range 2 {
			arguments, _ := fixture.callTool("search", allArguments, structuredResult)
			assert.Equal(t, allArguments, arguments)
		}
		assert.Equal(t, listTimeout, time.Since(start))
		assert.Empty(t, fixture.editFrame(fixture.EditServerFrame, mcpmessage.NewResponse(request.Get("id"), `{"tools":[`+searchTool+`]}`)))
		arguments, _ := fixture.callTool("search", allArguments, structuredResult)
		assert.Equal(t, `{"q":"cats"}`, arguments, "a late response updates the catalog")
	})
}

func TestCatalogEviction(t *testing.T) {
	fixture := newConnectionFixture(t)
	tools := make([]string, maxCatalogTools+1)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"tool%d"}`, i)
	}
	fixture.updateCatalog(map[string]toolOwnership{"oldest": {addedContext: true}}, false, time.Now())
	fixture.extendListing(rawjson.Value(`{"tools":[`+strings.Join(tools, ",")+`]}`), "", time.Now())
	assert.Equal(t, len(tools), fixture.catalog.tools.Len(), "a page does not evict its own tools")
	assert.False(t, fixture.catalog.tools.Contains("oldest"))

	fixture.listTools(searchTool)
	assert.Equal(t, maxCatalogTools, fixture.catalog.tools.Len())
	assert.True(t, fixture.catalog.tools.Contains("search"))
}
