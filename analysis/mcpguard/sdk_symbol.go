package mcpguard

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

func isSDK(pkg *types.Package) bool {
	if pkg == nil {
		return false
	}
	switch pkg.Path() {
	case "github.com/modelcontextprotocol/go-sdk/mcp", "github.com/mark3labs/mcp-go/mcp", "github.com/mark3labs/mcp-go/server":
		return true
	}
	return false
}

// sdkSymbol describes a type or a function of an SDK whose strings are provided to a model.
type sdkSymbol struct {
	kind guard.Kind
	// isParameter is true for a tool parameter or a prompt argument, whose name and description are not the definition's.
	isParameter bool
}

// sdkTypes lists the SDK types by name. A function that returns one of them is classified by that type.
var sdkTypes = map[string]sdkSymbol{
	"Tool":                   {kind: guard.Tool},
	"ToolOption":             {kind: guard.Tool},
	"ToolAnnotation":         {kind: guard.Tool},
	"ToolAnnotations":        {kind: guard.Tool},
	"ToolInputSchema":        {kind: guard.Tool, isParameter: true},
	"ToolOutputSchema":       {kind: guard.Tool, isParameter: true},
	"ToolArgumentsSchema":    {kind: guard.Tool, isParameter: true},
	"PropertyOption":         {kind: guard.Tool, isParameter: true},
	"Prompt":                 {kind: guard.Prompt},
	"PromptOption":           {kind: guard.Prompt},
	"PromptArgument":         {kind: guard.Prompt, isParameter: true},
	"ArgumentOption":         {kind: guard.Prompt, isParameter: true},
	"Resource":               {kind: guard.Resource},
	"ResourceOption":         {kind: guard.Resource},
	"ResourceTemplate":       {kind: guard.Template},
	"ResourceTemplateOption": {kind: guard.Template},
	"Implementation":         {kind: guard.Instructions},
	"ServerOptions":          {kind: guard.Instructions},
	"ServerOption":           {kind: guard.Instructions},
	"MCPServer":              {kind: guard.Instructions},
}

// toolFunctions take a tool's input and output as type arguments, and return none of the types above.
var toolFunctions = map[string]bool{"AddTool": true, "NewTypedToolHandler": true, "NewStructuredToolHandler": true}

func classifyType(t types.Type) (sdkSymbol, bool) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && isSDK(named.Obj().Pkg()) {
		found, ok := sdkTypes[named.Obj().Name()]
		return found, ok
	}
	return sdkSymbol{}, false
}

func classifyCall(function *types.Func) (sdkSymbol, bool) {
	if function == nil || !isSDK(function.Pkg()) || function.Signature().Recv() != nil {
		return sdkSymbol{}, false
	}
	if results := function.Signature().Results(); results.Len() == 1 && !toolFunctions[function.Name()] {
		return classifyType(results.At(0).Type())
	}
	return sdkSymbol{kind: guard.Tool}, toolFunctions[function.Name()]
}

// classifyRole returns the role of a string from the name of the field or parameter that receives it.
func (s sdkSymbol) classifyRole(label string) guard.Role {
	label = strings.ToLower(label)
	switch {
	case label == "name" && s.isParameter:
		return guard.Key
	case label == "name":
		return guard.Name
	case !s.isParameter && (label == "description" || label == "title" || label == "instructions"):
		return guard.Summary
	}
	return guard.Detail
}

// classifyAssignment classifies an assignment target such as tool.Description or tool.InputSchema.Properties["x"].
func classifyAssignment(info *types.Info, target ast.Expr) (sdkSymbol, guard.Role, bool) {
	switch target := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		s, _, ok := classifyAssignment(info, target.X)
		return s, guard.Detail, ok
	case *ast.SelectorExpr:
		if s, ok := classifyType(info.TypeOf(target.X)); ok {
			return s, s.classifyRole(target.Sel.Name), true
		}
		s, _, ok := classifyAssignment(info, target.X)
		return s, guard.Detail, ok
	}
	return sdkSymbol{}, guard.Detail, false
}
