package mcpguard

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
)

// sourceIndex resolves the identifiers of a package to their values. It is built on first use, so
// packages that do not use MCP are not indexed.
type sourceIndex struct {
	pass *analysis.Pass
	// values maps each constant, and each variable that is never reassigned, to its initializer.
	values map[types.Object]ast.Expr
	// tags maps the position of each struct field to its tag.
	tags map[token.Pos]*ast.BasicLit
}

// lookupValue returns the initializer of a constant or of a variable that is never reassigned, or nil.
func (s *sourceIndex) lookupValue(object types.Object) ast.Expr {
	s.buildIndex()
	return s.values[object]
}

// lookupTag returns the struct tag of field, or nil if it has none or belongs to another package.
func (s *sourceIndex) lookupTag(field *types.Var) *ast.BasicLit {
	s.buildIndex()
	return s.tags[field.Pos()]
}

func (s *sourceIndex) buildIndex() {
	if s.values != nil {
		return
	}
	s.values = map[types.Object]ast.Expr{}
	s.tags = map[token.Pos]*ast.BasicLit{}
	info := s.pass.TypesInfo
	var reassigned []types.Object
	bind := func(name *ast.Ident, values []ast.Expr, i int) {
		if object := info.Defs[name]; object == nil {
			reassigned = append(reassigned, info.Uses[name])
		} else if i < len(values) {
			s.values[object] = values[i]
		}
	}
	for _, file := range s.pass.Files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.ValueSpec:
				for i, name := range node.Names {
					bind(name, node.Values, i)
				}
			case *ast.AssignStmt:
				for i, target := range node.Lhs {
					if name, ok := target.(*ast.Ident); ok {
						bind(name, node.Rhs, i)
					}
				}
			case *ast.Field:
				for _, name := range node.Names {
					s.tags[name.Pos()] = node.Tag
				}
			}
		}
	}
	for _, object := range reassigned {
		delete(s.values, object)
	}
}

// findLiterals returns, in order, the string literals of this package that the constant expression
// node concatenates. It omits all other operands.
func (s *sourceIndex) findLiterals(node ast.Node) []*ast.BasicLit {
	switch node := node.(type) {
	case *ast.BasicLit:
		return []*ast.BasicLit{node}
	case *ast.ParenExpr:
		return s.findLiterals(node.X)
	case *ast.BinaryExpr:
		return append(s.findLiterals(node.X), s.findLiterals(node.Y)...)
	case *ast.Ident:
		if constant, ok := s.pass.TypesInfo.Uses[node].(*types.Const); ok {
			return s.findLiterals(s.lookupValue(constant))
		}
	}
	return nil
}

// findLiteralPositions returns the positions of the literals that findLiterals returns for node.
func (s *sourceIndex) findLiteralPositions(node ast.Node) (positions []token.Pos) {
	for _, literal := range s.findLiterals(node) {
		positions = append(positions, literal.Pos())
	}
	return positions
}
