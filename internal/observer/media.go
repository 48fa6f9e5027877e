package observer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

var binaryMarker = event.FormatOmittedContent("binary data")

// formatBinaryPlaceholder returns the text that replaces a Base64 string of encodedBytes bytes.
func formatBinaryPlaceholder(encodedBytes int) string {
	return binaryMarker + " (" + strconv.Itoa(encodedBytes/4*3) + " bytes)"
}

// formatDecodedSize returns, as a JSON number, the decoded size in bytes of Base64 data or of the
// data that a placeholder replaced.
func formatDecodedSize(data string) rawjson.Value {
	suffix, isPlaceholder := strings.CutPrefix(data, binaryMarker+" (")
	digits := strings.TrimSuffix(suffix, " bytes)")
	if isPlaceholder && digits != "" && strings.Trim(digits, "0123456789") == "" {
		return rawjson.Value(cmp.Or(strings.TrimLeft(digits, "0"), "0"))
	}
	return rawjson.Value(strconv.Itoa(len(strings.TrimRight(data, "=")) * 3 / 4))
}

// replaceMediaBlocks replaces the image, audio and blob blocks of a result's content with the SDKs'
// placeholder text blocks, whose _meta keeps the type and size.
func replaceMediaBlocks(result rawjson.Value) rawjson.Value {
	var blocks []rawjson.Value
	hasMedia := false
	for block := range result.Get("content").Elements() {
		mediaKind, data := event.FindMedia(block)
		if mediaKind != "" {
			mimeType := cmp.Or(block.Get("mimeType"), block.Get("resource", "mimeType"))
			meta := new(rawjson.Builder).AddRaw("type", block.Get("type")).AddString("mimeType", mcpmessage.TruncateName(mimeType.Str())).
				AddRaw("size", formatDecodedSize(data.Str()))
			block = event.NewTextBlock(event.FormatOmittedContent(mediaKind)).With("_meta", meta.Build())
			hasMedia = true
		}
		blocks = append(blocks, block)
	}
	if !hasMedia {
		return result
	}
	return result.With("content", rawjson.NewArray(blocks...))
}
