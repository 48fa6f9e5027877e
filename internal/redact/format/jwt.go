package format

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

var segmentBytes = lex.NewSet(lex.AlnumChars + "_-=")

// findJWT masks a JSON Web Token that is signed, encrypted or truncated.
func findJWT(findings *finding.List, id finding.RuleID, text string, start int) int {
	const minHeaderBytes, minSegmentBytes, signedSegmentCount, maxSegmentCount = 12, 8, 3, 5
	headerEnd := segmentBytes.Skip(text, start)
	if headerEnd-start < minHeaderBytes || lex.GetByte(text, headerEnd) != '.' {
		return headerEnd
	}
	end := headerEnd
	segmentCount := 1
	for ; lex.GetByte(text, end) == '.' && segmentCount < maxSegmentCount; segmentCount++ {
		segmentEnd := segmentBytes.Skip(text, end+1)
		hasLaterSegment := lex.GetByte(text, segmentEnd) == '.' && segmentBytes[lex.GetByte(text, segmentEnd+1)]
		isFullStop := segmentEnd == end+1 && !hasLaterSegment
		isFollowingWord := segmentCount >= signedSegmentCount && segmentEnd-end < minSegmentBytes
		if isFullStop || isFollowingWord {
			break
		}
		end = segmentEnd
	}
	body := text[headerEnd:end]
	isToken := segmentCount >= signedSegmentCount || strings.HasPrefix(body, ".ey")
	if isToken && len(body) > minSegmentBytes && !shape.IsPlaceholder(body) {
		findings.MaskSecret(text, start, end, id)
	}
	return end
}
