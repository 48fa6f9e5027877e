package clientconfig

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// parseTOML returns the root table. Arrays of tables are left out, because no client keeps servers in one.
func parseTOML(text string) (*node, error) {
	// The expression parser checks only the syntax; Unmarshal also finds duplicate keys.
	if err := toml.Unmarshal([]byte(text), new(struct{})); err != nil {
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := decodeErr.Position()
			return nil, fmt.Errorf("invalid TOML at line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return nil, fmt.Errorf("invalid TOML: %w", err)
	}
	builder := tomlBuilder{text: text, tables: map[tableKey]*node{}}
	root := &node{kind: kindObject}
	currentTable := root
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table:
			currentTable = root
			for keys := expression.Key(); keys.Next(); {
				currentTable = builder.getTable(currentTable, string(keys.Node().Data))
			}
		case unstable.ArrayTable:
			currentTable = &node{kind: kindObject}
		case unstable.KeyValue:
			builder.addMember(currentTable, expression).isLineMember = true
		}
	}
	return root, parser.Error()
}

type tableKey struct {
	parent *node
	name   string
}

// tomlBuilder converts the parser's expressions to nodes.
type tomlBuilder struct {
	text   string
	tables map[tableKey]*node
}

// getTable returns the table of that name in parent, and creates it on first use.
func (b *tomlBuilder) getTable(parent *node, name string) *node {
	key := tableKey{parent, name}
	if b.tables[key] == nil {
		b.tables[key] = &node{kind: kindObject, key: name}
		parent.children = append(parent.children, b.tables[key])
	}
	return b.tables[key]
}

func (b *tomlBuilder) addMember(table *node, keyValue *unstable.Node) *node {
	member := b.convertValue(keyValue.Value())
	for keys := keyValue.Key(); keys.Next(); {
		key := keys.Node()
		if !keys.IsLast() {
			table = b.getTable(table, string(key.Data))
			continue
		}
		// The parser gives no range for an array, so take it from the member's.
		afterKey := b.text[key.Raw.Offset+key.Raw.Length:]
		member.key = string(key.Data)
		member.keyStart = int(keyValue.Raw.Offset)
		member.start = len(b.text) - len(strings.TrimLeft(afterKey, " \t="))
		member.end = int(keyValue.Raw.Offset + keyValue.Raw.Length)
	}
	table.children = append(table.children, member)
	return member
}

func (b *tomlBuilder) convertValue(value *unstable.Node) *node {
	converted := &node{start: int(value.Raw.Offset), end: int(value.Raw.Offset + value.Raw.Length)}
	switch value.Kind {
	case unstable.String:
		converted.kind = kindString
		converted.text = string(value.Data)
	case unstable.Bool:
		converted.kind = kindBoolean
		converted.text = string(value.Data)
	case unstable.Array:
		converted.kind = kindArray
		for elements := value.Children(); elements.Next(); {
			converted.children = append(converted.children, b.convertValue(elements.Node()))
		}
	case unstable.InlineTable:
		converted.kind = kindObject
		for members := value.Children(); members.Next(); {
			b.addMember(converted, members.Node())
		}
	}
	return converted
}
