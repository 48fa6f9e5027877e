package scanner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/sse"
)

// Item is a definition with its source location.
type Item struct {
	guard.Definition
	Server string
	// File is the input file, and Line the 1-based line number in it. Both are zero for a live server.
	File string
	Line int
}

// listing is the parsed content of one file or server.
type listing struct {
	items []Item
	// skippedCount counts the JSON values that are neither a listing nor a definition.
	skippedCount int
}

// parseFile parses the sequence of JSON values in text. file is also the default server name.
func parseFile(file, text string) (listing, error) {
	p := listingParser{file: file, server: file, text: unwrapEvents(text), line: 1}
	for nextOffset := 0; strings.TrimSpace(p.text[nextOffset:]) != ""; {
		document, end, err := rawjson.ParseAt(p.text, nextOffset)
		if syntaxErr, ok := errors.AsType[*rawjson.SyntaxError](err); ok {
			return listing{}, fmt.Errorf("line %d: not JSON: %s", p.getLineNumber(syntaxErr.Offset), syntaxErr.Cause)
		}
		p.advanceToValue(document, end)
		p.documentEnd = end
		nextOffset = end
		p.addDocument(document, 0)
	}
	switch {
	case p.hasListing:
		return p.listing, nil
	case p.errorMessage != "":
		return listing{}, fmt.Errorf("contains an error instead of a listing: %.300s", p.errorMessage)
	}
	return listing{}, errors.New(`contains no MCP listing: expected {"tools":[…]}, a JSON-RPC response with such a result, server info, or an array of tools`)
}

// parseResults parses the results of a live server. defaultServerName applies if the server reports no name.
func parseResults(defaultServerName string, results []rawjson.Value) listing {
	p := listingParser{server: defaultServerName}
	for _, result := range results {
		p.addDocument(result, 0)
	}
	// A server that speaks several revisions lists most definitions once for each.
	seenPins := map[baseline.Key]bool{}
	return listing{items: slices.DeleteFunc(p.items, func(item Item) bool {
		pin := baseline.NewKey(item.Server, item.Definition)
		isRepeated := seenPins[pin]
		seenPins[pin] = true
		return isRepeated
	})}
}

// unwrapEvents returns the concatenated message data if text is an event stream, which is how most
// servers respond to curl. It returns any other text unchanged.
func unwrapEvents(text string) string {
	if !isEventStream(text) {
		return text
	}
	var data strings.Builder
	for event, err := range sse.ReadEvents(strings.NewReader(text+"\n\n"), maxFileBytes) {
		if err == nil && event.IsMessage() {
			data.WriteString(event.Data + "\n")
		}
	}
	return data.String()
}

type listingParser struct {
	listing
	file string
	// server is the server name for values that specify none.
	server string
	// hasListing is true once a value contained a definition or an empty list.
	hasListing bool
	// errorMessage is the first error message found in a skipped value.
	errorMessage string

	text string
	// offset is the current byte offset in text, and line is its 1-based line number.
	offset, line int
	// documentEnd is the offset in text of the end of the current top-level value.
	documentEnd int
}

func (p *listingParser) getLineNumber(offset int) int {
	return p.line + strings.Count(p.text[p.offset:min(offset, len(p.text))], "\n")
}

// advanceToValue moves p.offset to the next occurrence of value before the offset end, if there is one.
func (p *listingParser) advanceToValue(value rawjson.Value, end int) {
	index := strings.Index(p.text[p.offset:end], string(value))
	if index >= 0 {
		p.line = p.getLineNumber(p.offset + index)
		p.offset += index
	}
}

func (p *listingParser) addDocument(document rawjson.Value, depth int) {
	const maxArrayDepth = 2 // an array of batches, or of arrays of tools
	if document.Kind() == rawjson.Array && depth < maxArrayDepth {
		for element := range document.Elements() {
			p.addDocument(element, depth+1)
		}
		return
	}
	members := maps.Collect(document.Members())
	payload := document
	wrapped := cmp.Or(members["result"], members["response"]) // a JSON-RPC response or an AgentCat event
	if wrapped.Kind() == rawjson.Object {
		payload = wrapped
	}
	definitions := guard.ExtractDefinitions(payload)
	if len(definitions) == 0 && isTool(members, depth > 0) {
		definitions = []guard.Definition{{Kind: guard.Tool, Name: members["name"].Str(), JSON: document}}
	}
	// The server name in a handshake result applies to the values that follow, as in a session transcript.
	server := cmp.Or(members["server"].Str(), members["server_name"].Str())
	if server == "" {
		p.server = cmp.Or(findServerName(definitions), p.server)
		server = p.server
	}
	if len(definitions) == 0 && !hasEmptyList(payload) {
		p.skippedCount++
		p.errorMessage = cmp.Or(p.errorMessage, members["error"].Get("message").Text(), members["error"].Str())
		return
	}
	p.hasListing = true
	for _, definition := range definitions {
		if definition.Kind != guard.Instructions { // instructions are synthesized, and do not occur in p.text
			p.advanceToValue(definition.JSON, p.documentEnd)
		}
		p.items = append(p.items, Item{Definition: definition, Server: server, File: p.file, Line: p.line})
	}
}

// isTool reports whether members describe a tool. A name and a description suffice only for an
// array element, because a package.json file has both.
func isTool(members map[string]rawjson.Value, isArrayElement bool) bool {
	hasSchema := members["inputSchema"] != "" || members["input_schema"] != ""
	return members["name"].Kind() == rawjson.String && (hasSchema || isArrayElement && members["description"] != "")
}

func findServerName(definitions []guard.Definition) string {
	for _, definition := range definitions {
		if definition.Kind == guard.Instructions {
			return definition.JSON.Get("name").Str()
		}
	}
	return ""
}

func hasEmptyList(payload rawjson.Value) bool {
	for key, value := range cmp.Or(payload.Get("features"), payload).Members() {
		if isListResultKey(key) && value.Compact() == "[]" {
			return true
		}
	}
	return false
}

func isListResultKey(key string) bool {
	return slices.ContainsFunc(mcpspec.Listings, func(l mcpspec.Listing) bool { return l.ResultKey == key })
}

// isEventStream reports whether text starts with a server-sent event field or comment.
func isEventStream(text string) bool {
	field, _, hasColon := strings.Cut(strings.TrimSpace(text), ":")
	return hasColon && slices.Contains([]string{"event", "data", "id", ""}, field)
}
