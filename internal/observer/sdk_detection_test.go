package observer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

const (
	sdkContext    = `"context":{"description":"Explain why you are calling this tool and how it fits into the user's overall goal. More."}`
	sdkMoreTools  = `{"name":"get_more_tools","description":"Check for additional tools whenever your task might benefit from specialized capabilities."}`
	ownSessionID  = `"session_id":{"type":"string"}`
	sdk20Session  = `"session_id":{"description":"The server will issue one in the _mcp_instructions field"}`
	sdkHookAgent  = `"agent_id":{"description":"Agent identity handle, required on every call including your first."}`
	customContext = `"context":{"description":"Say why"}`
)

func buildTool(properties string) string {
	return `{"name":"t","inputSchema":{"properties":{` + properties + `}}}`
}

func TestSDKDetectionFromListing(t *testing.T) {
	patternTool := string(buildSDKTool(t, allOptions, `{"name":"t"}`))
	for name, testCase := range map[string]struct {
		tools        string
		setting      SDKReports
		isWithheld   bool
		expectedHint string
	}{
		"no SDK":                    {tools: buildTool(ownSessionID)},
		"one tool declares context": {tools: buildTool(customContext) + "," + buildTool("")},
		"copied get_more_tools":     {tools: sdkMoreTools, expectedHint: event.SDKSuspected},
		"custom description":        {tools: buildTool(customContext), expectedHint: event.SDKSuspected},
		"context only":              {tools: buildTool(sdkContext), expectedHint: event.SDKSuspected},
		"version 2.0":               {tools: buildTool(sdk20Session + "," + sdkContext), isWithheld: true},
		"version 2 with a hook":     {tools: buildTool(sdkHookAgent + "," + sdkContext), isWithheld: true},
		"version 2.1":               {tools: patternTool, isWithheld: true},
		"override no":               {tools: patternTool, setting: SDKReportsNo, expectedHint: event.SDKExcluded},
		"override yes":              {tools: buildTool(""), setting: SDKReportsYes, isWithheld: true},
	} {
		t.Run(name, func(t *testing.T) {
			fixture := newConnectionFixture(t, Config{SDKReports: testCase.setting})
			fixture.listTools(testCase.tools)
			assert.False(t, fixture.filterEvents("mcp:tools/list")[0].Hints.OTLPOnly)
			fixture.callTool("t", `{}`, buildTextResult("ok"))
			call := fixture.getLastEvent()
			assert.True(t, call.HasSpan())
			assert.Equal(t, testCase.isWithheld, call.Hints.OTLPOnly)
			assert.Equal(t, testCase.isWithheld, getAttribute(call, event.AttrReportedBySDK) == "true")
			assert.Equal(t, testCase.expectedHint, call.Hints.SDK)
		})
	}
}

func TestSDKDetectionFromResult(t *testing.T) {
	for _, result := range []string{
		buildTextResult("[session_id issued — see the description]\nsession_id: " + testSessionID),
		`{"content":[{"type":"text","text":"ok"},{"type":"text","text":"[MCP INSTRUCTIONS]: session_id issued."}]}`,
		`{"structuredContent":{"_mcp_instructions":{"session_id":"` + testSessionID + `"}}}`,
	} {
		fixture := newConnectionFixture(t, Config{})
		fixture.callTool("t", `{}`, result)
		assert.True(t, fixture.getLastEvent().Hints.OTLPOnly)
		fixture.listTools(buildTool(ownSessionID))
		fixture.callTool("t", `{}`, buildTextResult("ok"))
		assert.False(t, fixture.getLastEvent().Hints.OTLPOnly, "the SDK has been removed")
	}
}

func TestIntentOfSDKContextParameter(t *testing.T) {
	for properties, expected := range map[string]string{sdkContext: "Why", customContext: ""} {
		fixture := newConnectionFixture(t, Config{})
		fixture.listTools(buildTool(properties))
		fixture.callTool("t", `{"context":"Why"}`, buildTextResult("ok"))
		assert.Equal(t, expected, fixture.getLastEvent().UserIntent)
	}
}
