package redact

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// checkInvariants requires that no rule panics, and that JSON and UTF-8 stay valid.
func checkInvariants(t *testing.T, r *Redactor, text string) {
	quoted := string(rawjson.Quote(text))
	for _, masked := range []struct{ before, after string }{
		{text, r.MaskJSON(text)}, {quoted, r.MaskJSON(quoted)}, {text + " ", r.MaskText(text + " ")},
	} {
		if strings.Contains(masked.after, "withheld-failure") && !strings.Contains(text, "withheld-failure") {
			t.Log(masked.before)
			r.NewRecord().scanFieldText(&Field{Text: masked.before, Kind: JSON}) // panics without recovery, to print the stack
			t.FailNow()
		}
		require.True(t, !utf8.ValidString(masked.before) || utf8.ValidString(masked.after), "%q", masked)
	}
	if json.Valid([]byte(text)) {
		require.True(t, json.Valid([]byte(r.MaskJSON(text))), "%q", text)
	}
	masked := r.MaskJSON(quoted)
	require.True(t, json.Valid([]byte(masked)), "%q", text)
	if inner := strings.TrimSpace(text); json.Valid([]byte(text)) && lex.IsOneOf(inner[0], `{["`) {
		require.True(t, json.Valid([]byte(rawjson.Value(masked).Str())), "%q became %s", text, masked)
	}
}

func newRedactorWithAllOptions(t testing.TB) *Redactor {
	return newRedactor(t, Options{
		Keys: []string{"ssn"}, Patterns: map[string]string{"id": `EMP-\d+`}, PII: []string{"email", "card", "phone", "ip", "iban"},
		AllowKeys: []string{"a.b"}, AllowValues: []string{"demo"},
	})
}

func listSeedTexts(t testing.TB) (texts []string) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, sample := range append(readSamples(t, "planted.txt"), readSamples(t, "ordinary.txt")...) {
		texts = append(texts, strings.ReplaceAll(sample.text, "§", generateSecret(rng, secretKindNames[rng.IntN(len(secretKindNames))])))
	}
	return append(texts, generateJWT(rng), strings.Join(generateKeyLines(rng, "PRIVATE"+" KEY"), "\n"),
		"a@b.io +1 415 555 0132 ::1 DE89370400440532013000 4111111111111111 é EMP-1")
}

func FuzzMask(f *testing.F) {
	for _, text := range listSeedTexts(f) {
		f.Add(text)
	}
	r := newRedactorWithAllOptions(f)
	f.Fuzz(func(t *testing.T, text string) { checkInvariants(t, r, text) })
}

func TestSplicedAndTruncatedTexts(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	texts := listSeedTexts(t)
	r := newRedactorWithAllOptions(t)
	for _, text := range texts {
		for end := range len(text) {
			checkInvariants(t, GetBuiltin(), text[:end])
			checkInvariants(t, GetBuiltin(), text[end:])
		}
	}
	for range 2000 * *roundCount {
		var spliced strings.Builder
		for range 1 + rng.IntN(4) {
			text := texts[rng.IntN(len(texts))]
			start := rng.IntN(len(text)) * rng.IntN(2)
			spliced.WriteString(text[start : len(text)-rng.IntN(len(text)-start)*rng.IntN(2)])
			spliced.WriteString(generateText(rng, "\n\\\"' %&<{[(:=,", rng.IntN(3)))
		}
		checkInvariants(t, r, spliced.String())
	}
}

// TestGeneratedDocuments plants secrets and their echoes at random depths of nesting and quoting.
func TestGeneratedDocuments(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	planted := readSamples(t, "planted.txt")
	ordinary := readSamples(t, "ordinary.txt")
	for range 100 * *roundCount {
		var secrets []string
		var value func(depth int) rawjson.Value
		value = func(depth int) rawjson.Value {
			switch choice := rng.IntN(3 + min(depth, 4)); choice {
			case 0:
				return rawjson.Quote(ordinary[rng.IntN(len(ordinary))].text)
			case 1, 2:
				if choice == 2 && len(secrets) > 0 {
					return rawjson.Quote("it said " + secrets[rng.IntN(len(secrets))] + " twice")
				}
				secrets = append(secrets, generateSecret(rng, "random"))
				return rawjson.Quote(strings.ReplaceAll(planted[rng.IntN(len(planted))].text, "§", secrets[len(secrets)-1]))
			case 3:
				return rawjson.NewArray(value(depth-1), "1.50", value(depth-1), value(depth-1))
			case 4:
				return rawjson.Quote(string(value(depth - 1)))
			}
			return new(rawjson.Builder).AddRaw("a", value(depth-1)).AddRaw("ok", "true").AddRaw("b", value(depth-1)).Build()
		}
		document := string(value(5))
		masked := GetBuiltin().MaskJSON(document)
		require.True(t, json.Valid([]byte(masked)), document)
		require.Equal(t, masked, GetBuiltin().MaskJSON(masked))
		for _, secret := range secrets {
			at := max(0, strings.Index(masked, secret)-60)
			require.False(t, containsPart(masked, secret), "%s is left in %s", secret, lex.Peek(masked, at, 200))
		}
	}
}
