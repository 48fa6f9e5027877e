package normalize

import (
	"cmp"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// replaceBinaryResult replaces the content blocks that AgentCat does not support, and Base64 strings outside the content array.
func replaceBinaryResult(response rawjson.Value) rawjson.Value {
	content := response.Get("content")
	if content.Kind() != rawjson.Array {
		return replaceBase64(response)
	}
	var blocks []rawjson.Value
	isModified := false
	for block := range content.Elements() {
		description := describeUnsupportedBlock(block)
		if description != "" {
			block = event.NewTextBlock(event.FormatOmittedContent(description))
			isModified = true
		}
		blocks = append(blocks, block)
	}
	if len(response)-len(content) >= event.MinBinaryBytes {
		response = replaceBase64(response.With("content", "[]"))
		isModified = true
	}
	if !isModified {
		return response
	}
	return response.With("content", rawjson.NewArray(blocks...))
}

// describeUnsupportedBlock returns a description of the content of block, or "" if AgentCat supports it.
func describeUnsupportedBlock(block rawjson.Value) string {
	blockType := block.Get("type").Text()
	switch blockType {
	case "text", "resource_link", "image", "audio", "resource":
		description, _ := event.FindMedia(block)
		return description
	default:
		return `unsupported content type "` + truncateRunes(cmp.Or(blockType, "undefined"), 64) + `"`
	}
}

func isBinaryString(value rawjson.Value) bool {
	return len(value) >= event.MinBinaryBytes && event.IsBinary(value.Str())
}

// replaceBase64 replaces each string value that holds binary data with a placeholder.
func replaceBase64(value rawjson.Value) rawjson.Value {
	if len(value) < event.MinBinaryBytes {
		return value
	}
	var output []byte
	copiedOffset := 0
	for token := range value.Tokens() {
		if !token.IsKey && isBinaryString(token.Text) {
			output = append(output, value[copiedOffset:token.Start]...)
			output = rawjson.AppendQuoted(output, event.FormatOmittedContent("binary data"))
			copiedOffset = token.Start + len(token.Text)
		}
	}
	if output == nil {
		return value
	}
	return rawjson.Value(append(output, value[copiedOffset:]...))
}
