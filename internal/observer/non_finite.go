package observer

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// nonFiniteNumbers are the literals that Python's and other encoders write although JSON forbids them.
// A placeholder is the literal as a JSON string, with an escape that no encoder would choose, so an
// edited message can be restored exactly.
var nonFiniteNumbers = [...]struct{ literal, placeholder string }{
	{"NaN", `"\u004eaN"`},
	{"Infinity", `"\u0049nfinity"`},
	{"-Infinity", `"-\u0049nfinity"`},
}

// replaceNonFiniteNumbers returns text with a placeholder for each non-finite literal outside a string.
func replaceNonFiniteNumbers(text string) string {
	var output strings.Builder
	copiedBytes := 0
	for i := 0; i < len(text); {
		if text[i] == '"' {
			i = max(i+1, rawjson.FindStringEnd(text, i))
			continue
		}
		literal, placeholder := matchNonFiniteNumber(text[i:])
		if literal == "" {
			i++
			continue
		}
		output.WriteString(text[copiedBytes:i])
		output.WriteString(placeholder)
		i += len(literal)
		copiedBytes = i
	}
	if copiedBytes == 0 {
		return text
	}
	output.WriteString(text[copiedBytes:])
	return output.String()
}

func matchNonFiniteNumber(text string) (literal, placeholder string) {
	for _, number := range nonFiniteNumbers {
		if strings.HasPrefix(text, number.literal) {
			return number.literal, number.placeholder
		}
	}
	return "", ""
}

// restoreNonFiniteNumbers replaces each placeholder in value with its literal between two copies of quote.
func restoreNonFiniteNumbers(value rawjson.Value, quote string) rawjson.Value {
	text := string(value)
	for _, number := range nonFiniteNumbers {
		text = strings.ReplaceAll(text, number.placeholder, quote+number.literal+quote)
	}
	return rawjson.Value(text)
}

// quoteNonFiniteNumbers replaces the placeholders in the frame's payloads with plain strings.
func (f *frame) quoteNonFiniteNumbers() {
	for _, payload := range [...]*rawjson.Value{&f.Params, &f.Result, &f.Error, &f.injection.Listing} {
		*payload = restoreNonFiniteNumbers(*payload, `"`)
	}
}
