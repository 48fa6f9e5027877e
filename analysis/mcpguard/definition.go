package mcpguard

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// definition collects the strings of one tool, prompt, resource or server.
type definition struct {
	*sourceIndex
	kind   guard.Kind
	fields []guard.Field
	// sites maps the Path of each field to its site.
	sites map[string]site
	// visitedObjects is the set of variables whose values were already collected.
	visitedObjects map[types.Object]bool
	// caller is the call that supplies the arguments of the enclosing helper function, or nil.
	caller *helperCall
}

// site is the source location at which a finding is reported.
type site struct {
	node ast.Node
	// rewrite is nil if the text cannot be edited.
	rewrite rewriter
}

// extractDefinition returns the definition that node builds or modifies, or nil.
func extractDefinition(src *sourceIndex, node ast.Node, caller *helperCall) *definition {
	newDefinition := func(s sdkSymbol) *definition {
		return &definition{sourceIndex: src, kind: s.kind, sites: map[string]site{}, visitedObjects: map[types.Object]bool{}, caller: caller}
	}
	var d *definition
	switch node := node.(type) {
	case *ast.CompositeLit:
		if s, ok := classifyType(src.pass.TypesInfo.TypeOf(node)); ok {
			d = newDefinition(s)
			d.addExpression(node, guard.Detail)
		}
	case *ast.CallExpr:
		if s, ok := classifyCall(typeutil.StaticCallee(src.pass.TypesInfo, node)); ok {
			d = newDefinition(s)
			d.addExpression(node, guard.Detail)
		}
	case *ast.AssignStmt:
		for i, value := range node.Rhs {
			if s, role, ok := classifyAssignment(src.pass.TypesInfo, node.Lhs[i]); ok {
				if d == nil {
					d = newDefinition(s)
				}
				d.addExpression(value, role)
			}
		}
	}
	return d
}

// addExpression collects the constant strings that flow into expr.
func (d *definition) addExpression(expr ast.Expr, role guard.Role) {
	if text, ok := d.evaluateConstant(expr); ok {
		d.addText(site{expr, d.newConstantRewriter(expr, text)}, role, text)
		return
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		d.addExpression(expr.X, role)
	case *ast.StarExpr:
		d.addExpression(expr.X, role)
	case *ast.BinaryExpr:
		d.addExpression(expr.X, role)
		d.addExpression(expr.Y, role)
	case *ast.Ident:
		object := d.pass.TypesInfo.Uses[expr]
		if value := cmp.Or(d.caller.findArgument(object), d.lookupValue(object)); value != nil && !d.visitedObjects[object] {
			d.visitedObjects[object] = true
			d.addExpression(value, role)
		}
	case *ast.CompositeLit:
		d.addLiteral(expr, role)
	case *ast.CallExpr:
		d.addCall(expr, role)
	}
}

func (d *definition) addLiteral(literal *ast.CompositeLit, role guard.Role) {
	s, isSDKType := classifyType(d.pass.TypesInfo.TypeOf(literal))
	for _, element := range literal.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			d.addExpression(element, role)
		} else if field, ok := pair.Key.(*ast.Ident); ok && isSDKType {
			d.addExpression(pair.Value, s.classifyRole(field.Name))
		} else {
			d.addExpression(pair.Key, guard.Key)
			d.addExpression(pair.Value, guard.Detail)
		}
	}
}

func (d *definition) addCall(call *ast.CallExpr, role guard.Role) {
	if d.pass.TypesInfo.Types[call.Fun].IsType() {
		d.addConversion(call.Args[0], role)
		return
	}
	function := typeutil.StaticCallee(d.pass.TypesInfo, call)
	if s, ok := classifyCall(function); ok {
		params := function.Signature().Params()
		s.isParameter = s.isParameter || isParameterOption(function)
		d.addTypeArguments(call)
		for i, arg := range call.Args {
			if function.Name() != "AddTool" || i > 0 { // The first argument of AddTool is the server.
				d.addExpression(arg, s.classifyRole(params.At(min(i, params.Len()-1)).Name()))
			}
		}
		return
	}
	switch {
	case function == nil || function.Pkg() == nil:
	case strings.HasSuffix(function.Pkg().Path(), "/jsonschema"):
		d.addTypeArguments(call)
	case stringFunctions[function.FullName()]:
		for _, arg := range call.Args {
			d.addExpression(arg, role)
		}
	}
}

// isParameterOption reports whether function is an option, such as WithString, whose first argument names a tool parameter.
func isParameterOption(function *types.Func) bool {
	params := function.Signature().Params()
	return strings.HasPrefix(function.Name(), "With") && params.Len() > 0 && params.At(0).Name() == "name"
}

// stringFunctions is the set of functions whose result contains the text of their arguments.
var stringFunctions = map[string]bool{"fmt.Sprintf": true, "fmt.Sprint": true, "strings.Join": true, "strings.TrimSpace": true}

// addConversion collects the operand of a type conversion. A JSON schema is collected as separate decoded strings.
func (d *definition) addConversion(operand ast.Expr, role guard.Role) {
	text, _ := d.evaluateConstant(operand)
	if ident, ok := operand.(*ast.Ident); ok && text == "" {
		text, _ = d.evaluateConstant(d.lookupValue(d.pass.TypesInfo.Uses[ident]))
	}
	schema, err := rawjson.Parse(text)
	if err != nil {
		d.addExpression(operand, role)
		return
	}
	for token := range schema.Tokens() {
		role := guard.Detail
		if token.IsKey {
			role = guard.Key
		}
		d.addText(site{node: operand}, role, token.Text.Str())
	}
}

func (d *definition) evaluateConstant(expr ast.Expr) (string, bool) {
	if value := d.pass.TypesInfo.Types[expr].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

func (d *definition) addText(textSite site, role guard.Role, text string) {
	if text == "" {
		return
	}
	position := d.pass.Fset.Position(textSite.node.Pos())
	path := fmt.Sprintf("%s:%d:%d", filepath.Base(position.Filename), position.Line, position.Column)
	d.sites[path] = textSite
	d.fields = append(d.fields, guard.Field{Path: path, Role: role, Text: text})
}

// formatMessagePrefix returns the kind and name of the definition, or "" if the name is unknown.
func (d *definition) formatMessagePrefix() string {
	for _, field := range d.fields {
		if field.Role == guard.Name && d.kind != guard.Instructions {
			return fmt.Sprintf("%s %.80s: ", d.kind, guard.EscapeInvisible(field.Text))
		}
	}
	return ""
}
