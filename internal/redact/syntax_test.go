package redact

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

var roundCount = flag.Int("rounds", 4, "how many secrets of each kind to plant in each sample")

// wrappers nest a text in another, as tools and transports do.
var wrappers = map[string]func(string) string{
	"plain":       func(text string) string { return text },
	"crlf":        func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"amid lines":  func(text string) string { return "first line\n" + text + "\nlast line" },
	"json":        func(text string) string { return `{"text":` + string(rawjson.Quote(text)) + `}` },
	"json thrice": func(text string) string { return wrapInJSON(wrapInJSON(wrapInJSON(text))) },
	"html-safe":   func(text string) string { quoted, _ := json.Marshal([]string{text}); return string(quoted) },
	"php":         func(text string) string { return strings.ReplaceAll(wrapInJSON(text), "/", `\/`) },
	"log line":    func(text string) string { return fmt.Sprintf("level=warn body=%q status=400", text) },
	"percent": func(text string) string {
		return "https://example.com/?next=" + strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	},
	"form": func(text string) string { return "https://example.com/?a=%2F&next=" + url.QueryEscape(text+"\n") },
	"all escaped": func(text string) string {
		var out strings.Builder
		for _, r := range text {
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		return `["` + out.String() + `"]`
	},
}

func wrapInJSON(text string) string { return `{"result":` + string(rawjson.Quote(text)) + `,"n":1}` }

// decodeWrappers undoes every wrapper, so that a test can search for what is left of a secret.
func decodeWrappers(text string) string {
	for range 4 {
		text = rawjson.Unescape(text)
	}
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

func TestPlantedSecrets(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, sample := range readSamples(t, "planted.txt") {
		var secrets []string
		for _, kind := range secretKindNames[:slices.Index(secretKindNames, sample.heading)+1] {
			for range *roundCount {
				secrets = append(secrets, generateSecret(rng, kind))
			}
		}
	secrets:
		for _, secret := range secrets {
			for name, wrap := range wrappers {
				text := wrap(strings.ReplaceAll(sample.text, "§", secret))
				masked := GetBuiltin().MaskText(text)
				switch {
				case containsPart(decodeWrappers(masked), secret):
					t.Errorf("%s: %q leaks %q: %q", name, sample.text, secret, masked)
				case json.Valid([]byte(text)) && !json.Valid([]byte(masked)):
					t.Errorf("%s: %q is no longer JSON: %s", name, sample.text, masked)
				case GetBuiltin().MaskText(masked) != masked:
					t.Errorf("%s: a second pass changes %q to %q", name, masked, GetBuiltin().MaskText(masked))
				default:
					continue
				}
				break secrets
			}
		}
	}
}

func TestMaskedRange(t *testing.T) {
	// These samples hold a second value that is secret for the same reason.
	hasSecondSecret := func(text string) bool {
		return slices.ContainsFunc([]string{`["x",`, "other"}, func(s string) bool { return strings.Contains(text, s) })
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for _, sample := range readSamples(t, "planted.txt") {
		if hasSecondSecret(sample.text) {
			continue
		}
		masked := GetBuiltin().MaskText(strings.ReplaceAll(sample.text, "§", generateSecret(rng, "random")))
		assert.Equal(t, sample.text, MarkerPattern.ReplaceAllString(masked, "§"))
	}
}

func TestOrdinaryText(t *testing.T) {
	for _, sample := range readSamples(t, "ordinary.txt") {
		for name, wrap := range wrappers {
			if text := wrap(sample.text); GetBuiltin().MaskText(text) != text {
				t.Errorf("%s: %q became %q", name, sample.text, GetBuiltin().MaskText(text))
				break
			}
		}
	}
}

func TestTerminalColors(t *testing.T) {
	secret := generateSecret(rand.New(rand.NewPCG(5, 6)), "random")
	for _, sample := range []string{
		"DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=§",
		"\x1b[1;39m{\n  \x1b[0m\x1b[34;1m\"token\"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m\"§\"\x1b[0m\n}",
		"INF login \x1b[36mpassword\x1b[0m=\x1b[1m§\x1b[0m user=bob",
	} {
		for name, wrap := range wrappers {
			masked := GetBuiltin().MaskText(wrap(strings.ReplaceAll(sample, "§", secret)))
			assert.False(t, containsPart(decodeWrappers(masked), secret), "%s: %q", name, masked)
			assert.Equal(t, masked, GetBuiltin().MaskText(masked), name)
		}
		assert.Equal(t, sample, MarkerPattern.ReplaceAllString(GetBuiltin().MaskText(strings.ReplaceAll(sample, "§", secret)), "§"))
	}
}
