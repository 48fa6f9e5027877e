package redact

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/format"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// generateMatch returns a random text that re matches, of letters and digits where it has the choice.
func generateMatch(rng *rand.Rand, re *syntax.Regexp) string {
	var out strings.Builder
	repeat := func(minCount, maxCount int) {
		for range minCount + rng.IntN(maxCount-minCount+1) {
			out.WriteString(generateMatch(rng, re.Sub[0]))
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpCharClass:
		if re.Rune[0] == '\t' {
			return " "
		}
		var members []byte
		for i := 0; i < len(re.Rune); i += 2 {
			for c := max(re.Rune[i], ' '); c <= min(re.Rune[i+1], '~'); c++ {
				if c != '\\' {
					members = append(members, byte(c))
				}
			}
		}
		return generateText(rng, string(members), 1)
	case syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			out.WriteString(generateMatch(rng, sub))
		}
	case syntax.OpAlternate:
		return generateMatch(rng, re.Sub[rng.IntN(len(re.Sub))])
	case syntax.OpQuest:
		repeat(0, 1)
	case syntax.OpPlus, syntax.OpStar:
		if generateMatch(rng, re.Sub[0]) == " " {
			return " "
		}
		repeat(10, 20)
	case syntax.OpRepeat:
		repeat(re.Min, max(re.Max, re.Min+10*min(1, max(0, -re.Max))))
	default:
	}
	return out.String()
}

func TestVendorFormats(t *testing.T) {
	positions := []string{"§", "use §.", "(§)", "[§]", "`§`,", "a\n§\n", `x\n§\t`, "/v1/§/x", "<b>§</b>", "値は§です", "\x1b[32m§\x1b[0m", "id=§&x"}
	rng := rand.New(rand.NewPCG(7, 8))
	for _, f := range format.ListRules() {
		if f.Pattern == "" {
			continue
		}
		re, err := syntax.Parse(f.Pattern, syntax.Perl)
		require.NoError(t, err)
		for i := range *roundCount * len(positions) {
			token := generateMatch(rng, re)
			// Two formats have a second form with nothing fixed in it, and the shortest tokens can pass for words.
			if !slices.ContainsFunc(f.Anchors, func(anchor string) bool { return lex.ContainsFold(token, lex.ToLowerASCII(anchor)) }) ||
				len(token) < 28 && !format.HasRandomPart(token) {
				continue
			}
			text := strings.Replace(positions[i%len(positions)], "§", token, 1)
			switch i % 5 {
			case 0:
				text = wrapInJSON(wrapInJSON(text))
			case 1:
				text = "?q=" + strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
			}
			masked := GetBuiltin().MaskText(text)
			if strings.Contains(decodeWrappers(masked), token[len(token)-12:]) || GetBuiltin().MaskText(masked) != masked {
				t.Errorf("%s: %q became %q", f.Name, text, masked)
				break
			}
		}
	}
}

func TestTokenLengthVariants(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, prefix := range []string{"ghp_", "github_pat_", "sk-ant-api03-", "sk-proj-", "sk-", "xoxb-", "glpat-", "hf_", "AIza", "npm_", "sk_live_"} {
		for _, size := range []int{24, 50, 400} {
			token := prefix + generateText(rng, lex.AlnumChars, size)
			assert.Equal(t, "got § here", MarkerPattern.ReplaceAllString(GetBuiltin().MaskText("got "+token+" here"), "§"), token)
		}
	}
}

func generateJWT(rng *rand.Rand) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"%d"}`, rng.Int())) + "." +
		generateText(rng, lex.AlnumChars+"-_", 43)
}

func TestJWT(t *testing.T) {
	token := generateJWT(rand.New(rand.NewPCG(11, 12)))
	assert.Equal(t, "It is [REDACTED:jwt]. Next", GetBuiltin().MaskText("It is "+token+". Next"))
	assert.Equal(t, "cut: [REDACTED:jwt]", GetBuiltin().MaskText("cut: "+token[:40]))
	assert.Equal(t, "id_[REDACTED:jwt]", GetBuiltin().MaskText("id_"+token))
}

func generateKeyLines(rng *rand.Rand, label string) []string {
	lines := []string{"-----BEGIN " + label + "-----"}
	for range 6 {
		lines = append(lines, generateText(rng, lex.AlnumChars+"+/", 64))
	}
	return append(lines, generateText(rng, lex.AlnumChars, 10)+"==", "-----END "+label+"-----")
}

func TestPrivateKeys(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 14))
	for _, kind := range []string{"", "RSA ", "OPENSSH ", "ENCRYPTED "} {
		lines := generateKeyLines(rng, kind+"PRIVATE"+" KEY")
		whole := strings.Join(lines, "\n")
		assert.Equal(t, "a\n[REDACTED:private-key]\nb", GetBuiltin().MaskText("a\n"+whole+"\nb"))
		for name, text := range map[string]string{
			"truncated end":         whole[:200],
			"truncated start":       whole[100:],
			"one line":              strings.Join(lines, " "),
			"escaped":               "KEY_PEM=" + strings.Join(lines, `\n`),
			"escaped and truncated": strings.Join(lines, `\n`)[:170],
			"numbered":              strings.Join(lines[:5], "\n    12\t"),
			"concatenated":          `"` + strings.Join(lines, "\\n\" +\n  \"") + `"`,
			"array":                 `["` + strings.Join(lines, `","`) + `"]`,
			"headers":               lines[0] + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n" + strings.Join(lines[1:], "\n"),
			"putty":                 "Private-Lines: 6\n" + strings.Join(lines[1:8], "\n") + "\nPrivate-MAC: 0",
		} {
			for _, wrap := range wrappers {
				masked := GetBuiltin().MaskText(wrap(text))
				assert.False(t, containsPart(decodeWrappers(masked), strings.Join(lines[1:8], "")), "%s: %s", name, masked)
				assert.Equal(t, masked, GetBuiltin().MaskText(masked), name)
			}
		}
	}
	certificate := strings.Join(generateKeyLines(rng, "CERTIFICATE"), "\n")
	assert.Equal(t, certificate, GetBuiltin().MaskText(certificate))
}

func TestBinaryData(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	for i := 0; i < len(data); i += 4096 {
		clear(data[i : i+256])
	}
	for _, text := range []string{base64.StdEncoding.EncodeToString(data), fmt.Sprintf("%x", data)} {
		assert.Empty(t, MarkerPattern.FindAllString(GetBuiltin().MaskText(text), -1))
	}
}
