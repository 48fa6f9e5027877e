package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// generateHardTexts returns worst-case scanner inputs of about sizeBytes each, by name.
func generateHardTexts(sizeBytes int) map[string]string {
	texts := map[string]string{}
	for _, unit := range []string{
		"a", "key", "token=", "password=", `password="`, "password: ", "password:\n ", "password ", "password,", "password: [", "<password>",
		"name=password ", "| password ", "a,password\n", "gh" + "p_", "gh" + "p_aB3-", "sk-", "sk-a1B ", "eyJ", "eyJhbGciOiJIUz.", "AKIA", "://", "://a:", "://a:@", "@tcp(",
		"Bearer ", "curl ", "curl '", "mysql -p", "insert into (", "identified by ", "kind: Secret\n", "-----BEGIN PRIVATE" + " KEY-----\n",
		"-----END PRIVATE" + " KEY-----", `\`, `\n`, `"\n`, "%41", "%41 ", "?a=%41&", "&amp;", "[", `{"a":`, `{"a":1,x`, `{"password":`, `["a",`, `{"value":`,
		"[REDACTED:key]", "1", "1.", ":1", "a@", "Cookie: a=b; ", "password: |\n", "auth(", "token=(", "secret=a(",
		"key a1b2c3d4e5f6a7b8c9d0 ", "token|a1b2c3d4e5f6a7b8c9d0\n", "password  x\n", "password a b ", "密码", "1\tpassword\n", "│ password ", "cGFzc3dvcmQ6", "a1!",
		`{"a":"token"},`, `"arguments":{`,
	} {
		texts[unit] = strings.Repeat(unit, sizeBytes/len(unit))
	}
	rng := rand.New(rand.NewPCG(1, 1))
	var distinct, nested strings.Builder
	for n := 0; distinct.Len() < sizeBytes; n++ {
		secret := "a-shared-start-" + generateText(rng, lex.AlnumChars, 8)
		fmt.Fprintf(&distinct, "TOKEN=%s\nsaid %[1]s\n", secret)
		fmt.Fprintf(&nested, "TOKEN=%sb\n", strings.Repeat("a", 4+n%60))
	}
	texts["distinct secrets"] = distinct.String()
	texts["partial secret matches"] = nested.String()[:sizeBytes/2] + strings.Repeat("a", sizeBytes/2)
	texts["deep values"] = strings.Repeat(`{"value":`, 999) + `"` + strings.Repeat("a ", sizeBytes/2) + `"` + strings.Repeat(`,"name":"token"}`, 999)
	return texts
}

// BenchmarkHardTexts reports the worst ratio, over all texts, of the time per byte at 10 MiB to the time
// per byte at 100 KiB, and logs the name of that text. The ratio is near 1 for a linear scan, and near
// 100 for a quadratic one.
func BenchmarkHardTexts(b *testing.B) {
	const smallBytes, largeBytes, smallRepeatCount = 100 << 10, 10 << 20, 10
	redactor := newRedactorWithAllOptions(b)
	measureSecondsPerByte := func(text string, repeatCount int) float64 {
		start := time.Now()
		for range repeatCount {
			redactor.MaskText(text)
		}
		return time.Since(start).Seconds() / float64(repeatCount*len(text))
	}
	smallTexts := generateHardTexts(smallBytes)
	largeTexts := generateHardTexts(largeBytes)
	var worstRatio float64
	var worstName string
	for b.Loop() {
		for name, smallText := range smallTexts {
			ratio := measureSecondsPerByte(largeTexts[name], 1) / measureSecondsPerByte(smallText, smallRepeatCount)
			if ratio > worstRatio {
				worstRatio = ratio
				worstName = name
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worstRatio, "worst-large/small")
	b.Logf("text with the worst ratio: %q", worstName)
}
