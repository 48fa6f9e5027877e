package mcpguard

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

// schemaTags are the keys of a struct tag whose values the SDKs copy into a schema.
var schemaTags = []string{"jsonschema", "jsonschema_description"}

// addTypeArguments collects the schemas that a generic function derives from Go types.
func (d *definition) addTypeArguments(call *ast.CallExpr) {
	seen := map[types.Type]bool{}
	for argument := range getTypeArguments(d.pass.TypesInfo, call).Types() {
		d.addType(argument, call, seen)
	}
}

func getTypeArguments(info *types.Info, call *ast.CallExpr) *types.TypeList {
	function := ast.Unparen(call.Fun)
	switch indexed := function.(type) {
	case *ast.IndexExpr:
		function = indexed.X
	case *ast.IndexListExpr:
		function = indexed.X
	}
	if selector, ok := function.(*ast.SelectorExpr); ok {
		function = selector.Sel
	}
	name, _ := function.(*ast.Ident)
	return info.Instances[name].TypeArgs
}

// addType collects the field names and tags of t. Fields declared in another package are reported at call.
func (d *definition) addType(t types.Type, call *ast.CallExpr, seen map[types.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	if argument := d.caller.findTypeArgument(t); argument != nil {
		d.addType(argument, d.caller.call, seen)
	}
	switch t := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		d.addType(t.Elem(), call, seen)
	case *types.Struct:
		for i := range t.NumFields() {
			field := t.Field(i)
			tag := reflect.StructTag(t.Tag(i))
			if tag.Get("json") == "-" || !field.Exported() && !field.Embedded() {
				continue
			}
			textSite := site{node: call}
			if literal := d.lookupTag(field); literal != nil {
				textSite = site{literal, newTagRewriter(literal)}
			}
			name, _, _ := strings.Cut(tag.Get("json"), ",")
			d.addText(textSite, guard.Key, cmp.Or(name, field.Name()))
			for _, key := range schemaTags {
				d.addText(textSite, guard.Detail, tag.Get(key))
			}
			d.addType(field.Type(), call, seen)
		}
	}
}
