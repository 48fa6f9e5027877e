package format

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

const (
	// PEMHeaderPrefix starts the first line of a PEM block.
	PEMHeaderPrefix = "-----BEGIN"
	pemFooterPrefix = "-----END"
	puttyHeader     = "private-lines:"
	// minKeyLineBytes is the length of the shortest run of base64 that counts as a line of a key.
	minKeyLineBytes = 16
	// maxLineGapBytes bounds what is between two lines of a key: quotes, indentation or a line prefix.
	maxLineGapBytes = 120
)

var (
	pemLabelBytes = lex.NewSet(lex.AlnumChars + " ")
	dashes        = lex.NewSet("-")
)

// findPrivateKey masks a PEM, OpenSSH, PGP or PuTTY private key, even if either end is truncated. A
// header without a body is not masked.
func findPrivateKey(findings *finding.List, id finding.RuleID, text string, offset int) int {
	if lex.HasPrefixFold(text[offset:], puttyHeader) {
		start := lex.FindNextLine(text, lex.LineBytes.SkipUpTo(text, offset, maxLineGapBytes))
		end := findKeyBodyEnd(text, start)
		findings.MaskSecret(text, start, end, id)
		return end
	}
	labelStart := pemLabelBytes.SkipBack(text, offset, 48)
	labelEnd := pemLabelBytes.SkipUpTo(text, offset, 32)
	if lex.GetByte(text, labelStart-1) != '-' || lex.GetByte(text, labelEnd) != '-' {
		return offset
	}
	line := lex.NewRange(dashes.SkipBack(text, labelStart, 5), dashes.SkipUpTo(text, labelEnd, 5))
	if lex.HasPrefixFold(strings.TrimSpace(text[labelStart:offset]), "end") {
		if bodyStart := findKeyBodyStart(text, line.Start); bodyStart < line.Start {
			findings.MaskSecret(text, bodyStart, line.End, id)
		}
		return line.End
	}
	end := findKeyBodyEnd(text, line.End)
	if end == line.End {
		return end
	}
	if footer := strings.Index(lex.Peek(text, end, maxLineGapBytes), pemFooterPrefix); footer >= 0 {
		end = dashes.SkipUpTo(text, pemLabelBytes.SkipUpTo(text, end+footer+len(pemFooterPrefix), 48), 5)
	}
	findings.MaskSecret(text, line.Start, end, id)
	return end
}

func isKeyLine(run string) bool {
	return len(run) >= minKeyLineBytes && !shape.IsNaturalLanguage(lex.Peek(run, 0, maxSampleBytes)) && !shape.Fillers.MatchesAll(run)
}

// findKeyBodyEnd returns the end of the lines of base64 after start, or start if there are none.
func findKeyBodyEnd(text string, start int) int {
	end := start
	maxGapBytes := 2 * maxLineGapBytes // an encrypted key has headers before its first line
	for i := start; i < len(text) && i-end < maxGapBytes; i++ {
		if text[i] == '-' && lex.HasAnyPrefix(text[i:], pemFooterPrefix, PEMHeaderPrefix) {
			break
		}
		run := text[i:lex.Base64Bytes.Skip(text, i)]
		if run == "" {
			continue
		}
		followsLine := end > start && lex.Spaces.MatchesAll(text[end:i])
		isShortLastLine := followsLine && (i+len(run) == len(text) || isShortKeyLine(run))
		isTruncatedFirstLine := strings.HasPrefix(run, "MII") && len(run) >= minKeyLineBytes/2
		if isShortLastLine || isTruncatedFirstLine || isKeyLine(run) {
			end = i + len(run)
			maxGapBytes = maxLineGapBytes
		}
		i += len(run) - 1
	}
	return end
}

func isShortKeyLine(run string) bool {
	return strings.HasSuffix(run, "=") || !shape.IsNaturalLanguage(run) && !lex.Digits.MatchesAll(run)
}

// findKeyBodyStart returns the start of the lines of base64 before footerStart, or footerStart if there are none.
func findKeyBodyStart(text string, footerStart int) int {
	start := footerStart
	for i := footerStart; i > 0 && start-i < maxLineGapBytes/2 && !strings.HasSuffix(text[:i], "--"); i-- {
		runStart := lex.Base64Bytes.SkipBack(text, i, i)
		if isKeyLine(text[runStart:i]) {
			start = runStart
			if lex.GetByte(text, runStart-1) == '\\' {
				start++ // the n of \n
			}
		}
		i = min(i, runStart+1)
	}
	return start
}

// MaskKeyLine masks line, an element of a list that contains a private key line by line. isInKey is
// the result for the previous element, and the result is true if the key continues.
func MaskKeyLine(findings *finding.List, line string, isInKey bool) bool {
	if !isInKey {
		return strings.Contains(line, "PRIVATE KEY") && len(line) < maxLineGapBytes
	}
	if strings.Contains(line, pemFooterPrefix) {
		return false
	}
	if lex.Base64Bytes.MatchesAll(strings.TrimSpace(line)) {
		findings.MaskSecret(line, 0, len(line), finding.PrivateKey)
	}
	return true
}
