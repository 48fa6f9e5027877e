package mcpguard

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// helperCall is one call of a helper function such as register(server, name, description, handler).
type helperCall struct {
	call      *ast.CallExpr
	signature *types.Signature
	typeArgs  *types.TypeList
}

// findArgument returns the argument of the call for parameter, or nil. c may be nil.
func (c *helperCall) findArgument(parameter types.Object) ast.Expr {
	for i := 0; c != nil && i < min(c.signature.Params().Len(), len(c.call.Args)); i++ {
		if c.signature.Params().At(i) == parameter {
			return c.call.Args[i]
		}
	}
	return nil
}

// findTypeArgument returns the type argument of the call for parameter, or nil. c may be nil.
func (c *helperCall) findTypeArgument(parameter types.Type) types.Type {
	for i := 0; c != nil && i < min(c.signature.TypeParams().Len(), c.typeArgs.Len()); i++ {
		if c.signature.TypeParams().At(i) == parameter {
			return c.typeArgs.At(i)
		}
	}
	return nil
}

// recordHelper records the enclosing function of node, which builds a definition.
func (c *checker) recordHelper(file *ast.File, node ast.Node) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Pos() <= node.Pos() && node.Pos() < function.End() {
			if helper, ok := c.pass.TypesInfo.Defs[function.Name].(*types.Func); ok {
				c.helpers[helper] = append(c.helpers[helper], node)
			}
		}
	}
}

// checkHelperCalls checks a helper's definitions once for each call, so that the strings of
// different tools are never combined.
func (c *checker) checkHelperCalls(files []*ast.File) {
	if len(c.helpers) == 0 {
		return
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			helper := typeutil.StaticCallee(c.pass.TypesInfo, call)
			for _, builder := range c.helpers[helper] {
				c.checkDefinition(extractDefinition(c.source, builder, &helperCall{call, helper.Signature(), getTypeArguments(c.pass.TypesInfo, call)}))
			}
		}
	}
}
