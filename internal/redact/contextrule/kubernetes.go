package contextrule

import (
	"encoding/base64"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

const (
	secretKind = "kind: Secret"
	// maxManifestBytes is the largest distance between the kind of a manifest and its data.
	maxManifestBytes = 64 << 10
)

// findKubernetesSecret masks the values under data and stringData of a Secret in YAML.
func (s *Scanner) findKubernetesSecret(text string, offset int) int {
	if !strings.HasPrefix(text[offset:], secretKind) || !lex.IsAtLineEnd(text, offset+len(secretKind)) {
		return offset
	}
	indentation := offset - lex.FindLineStart(text, offset)
	manifest := findManifest(text, offset)
	for start := manifest.Start; start < manifest.End; {
		end := lex.FindLineEnd(text, start)
		if name := strings.TrimRight(text[min(end, start+indentation):end], " "); name == "data:" || name == "stringData:" {
			s.maskManifestData(text, end, indentation)
		}
		start = lex.FindNextLine(text, end)
	}
	return manifest.End
}

// findManifest returns the YAML document, or the list item, that contains the kind at offset.
func findManifest(text string, offset int) lex.Range {
	start := max(0, offset-maxManifestBytes)
	end := min(len(text), offset+maxManifestBytes)
	for _, boundary := range [...]string{"kind: ", "\n---", "apiVersion:"} {
		start += max(0, strings.LastIndex(text[start:offset], boundary))
	}
	for _, boundary := range [...]string{secretKind, "\n---", "\n- apiVersion:"} {
		if size := strings.Index(text[offset+1:end], boundary); size >= 0 {
			end = offset + 1 + size
		}
	}
	return lex.NewRange(start, end)
}

func (s *Scanner) maskManifestData(text string, lineEnd, indentation int) {
	memberColumn := -1
	for line := range listNestedLines(text, lineEnd, indentation) {
		column := line.Start - lex.Blanks.SkipBack(text, line.Start, lex.MaxLookBack)
		if memberColumn < 0 {
			memberColumn = column
		}
		if column <= memberColumn {
			name, _, _ := strings.Cut(line.Slice(text), ": ")
			line = lex.TrimQuotes(text, lex.NewRange(line.Start+len(name)+len(": "), line.End))
		}
		if value := line.Slice(text); len(value) > len("|-") && !shape.IsSubstitute(value) {
			s.findings.MaskSecret(text, line.Start, line.End, finding.Kubernetes)
			s.AddDecodedSecret(value)
		}
	}
}

// AddDecodedSecret masks the occurrences of the secret that value encodes, if value is base64.
func (s *Scanner) AddDecodedSecret(value string) {
	if len(value) > maxConstructBytes {
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	if secret := strings.TrimSpace(string(decoded)); err == nil && lex.IsASCII(secret) && shape.IsMemorable(secret) {
		s.findings.AddSecret(secret)
	}
}
