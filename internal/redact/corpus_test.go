package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

const corpusGlob = "testdata/contexts/*.jsonl"

var (
	contextFiles      = flag.String("contexts", corpusGlob, "a glob of the context files to score")
	secretsPerContext = flag.Int("secrets", 8, "the number of secrets to plant in each context")
)

// callContext is one line of a context file. testdata/contexts/README.md describes the format.
type callContext struct {
	Expected  string         `json:"expected"`
	Kind      string         `json:"kind"`
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
	Result    jsontext.Value `json:"result"`
	Secret    string         `json:"secret"`
	Shape     string         `json:"shape"`
}

func readContexts(t testing.TB) (contexts []callContext) {
	paths, err := filepath.Glob(*contextFiles)
	require.NoError(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for line := range strings.Lines(string(content)) {
			var context callContext
			require.NoError(t, json.Unmarshal([]byte(line), &context), line)
			contexts = append(contexts, context)
		}
	}
	require.NotEmpty(t, contexts)
	return contexts
}

var base64Slot = regexp.MustCompile(`(?s)\{BASE64:((?:\{SECRET\w*\}|[^{}]|\{(?:\{SECRET\w*\}|[^{}]|\{(?:\{SECRET\w*\}|[^{}]|\{(?:\{SECRET\w*\}|[^{}])*\})*\})*\})*)\}`)

// buildEvent returns the context as an event with secret in its slots.
func (c callContext) buildEvent(secret string) string {
	head := secret[:len(secret)/2]
	tail := secret[len(secret)/2:]
	slots := strings.NewReplacer("{SECRET}", secret, "{SECRET_HEAD}", head, "{SECRET_TAIL}", tail)
	fillString := func(literal string) string {
		text := base64Slot.ReplaceAllStringFunc(rawjson.Value(literal).Str(), func(slot string) string {
			return base64.StdEncoding.EncodeToString([]byte(slots.Replace(slot[len("{BASE64:") : len(slot)-1])))
		})
		return string(rawjson.Quote(slots.Replace(text)))
	}
	arguments := jsonStringPattern.ReplaceAllStringFunc(cmp.Or(string(c.Arguments), "{}"), fillString)
	response := jsonStringPattern.ReplaceAllStringFunc(cmp.Or(string(c.Result), `""`), fillString)
	if response[0] == '"' {
		response = `{"content":[{"type":"text","text":` + response + `}]}`
	}
	tool := rawjson.Quote(cmp.Or(c.Tool, "run"))
	return fmt.Sprintf(`{"resource_name":%s,"parameters":{"request":{"method":"tools/call","params":{"name":%[1]s,"arguments":%s}}},"response":%s}`,
		tool, arguments, response)
}

var (
	jsonStringPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	base64RunPattern  = regexp.MustCompile(`[A-Za-z0-9+/]{12,}`)
)

// isLeaked reports whether masked, or the base64 in it, contains the secret or eight bytes of it that
// template, the event without the secret, does not contain.
func isLeaked(masked, template, secret string) bool {
	text := rawjson.Unescape(rawjson.Unescape(masked))
	for _, run := range base64RunPattern.FindAllString(text, -1) {
		decoded, _ := base64.RawStdEncoding.DecodeString(run) // the valid prefix is enough
		text += "\n" + string(decoded)
	}
	partBytes := min(8, len(secret))
	for i := 0; i+partBytes <= len(secret); i++ {
		if part := secret[i : i+partBytes]; strings.Contains(text, part) && !strings.Contains(template, part) {
			return true
		}
	}
	return false
}

// everydayWords are the words of generated passwords and passphrases. Some are also technical terms.
var everydayWords = strings.Fields(`anchor apple autumn badger banjo basket battery blanket bridge butter cactus candle canyon castle
	cherry cloud coffee copper correct cricket dolphin dragon ember falcon feather forest garden ginger glacier guitar hammer harbor
	horse island jungle kettle ladder lantern lemon marble meadow monkey mountain orange orbit otter paper pencil pepper pickle
	planet pocket purple rabbit river rocket saddle silver spring staple stone summer sunset table thunder tiger tulip velvet
	violin walnut window winter yellow`)

func pickOne[T string | int](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func generateRandomSecret(rng *rand.Rand, shape string) string {
	const hexChars = "0123456789abcdef"
	data := []byte(generateText(rng, string(allBytes[:]), pickOne(rng, 16, 18, 24, 32, 32, 48, 64)))
	switch cmp.Or(shape, pickOne(rng, "alnum", "alnum", "alnum", "hex", "base64url", "base64")) {
	case "hex":
		return generateText(rng, hexChars, pickOne(rng, 24, 32, 32, 40, 48, 64))
	case "base64":
		return base64.StdEncoding.EncodeToString(data)
	case "base64url":
		return base64.RawURLEncoding.EncodeToString(data)
	case "uuid":
		digits := generateText(rng, hexChars, 30)
		return fmt.Sprintf("%s-%s-4%s-a%s-%s", digits[:8], digits[8:12], digits[12:15], digits[15:18], digits[18:])
	}
	return generateText(rng, lex.AlnumChars, pickOne(rng, 16, 20, 24, 32, 32, 40, 48, 64))
}

var allBytes = func() (all [256]byte) {
	for i := range all {
		all[i] = byte(i)
	}
	return all
}()

func generatePassword(rng *rand.Rand) string {
	first := pickOne(rng, everydayWords...)
	second := pickOne(rng, everydayWords...)
	number := pickOne(rng, fmt.Sprint(1985+rng.IntN(45)), fmt.Sprint(10+rng.IntN(990)))
	symbol := generateText(rng, "!!!@#$*", 1)
	return pickOne(rng,
		capitalize(first)+number+symbol,
		capitalize(first)+symbol+number,
		capitalize(first)+capitalize(second)+number+symbol,
		first+second+number+symbol,
		strings.NewReplacer("o", "0", "e", "3", "a", "@").Replace(capitalize(first))+number,
		capitalize(first)+number,
		first+"-"+second+"-"+number,
	)
}

func generatePassphrase(rng *rand.Rand) string {
	words := make([]string, 3+rng.IntN(3))
	separator := pickOne(rng, "-", "-", "-", "", "camel")
	for i := range words {
		words[i] = pickOne(rng, everydayWords...)
		if separator == "camel" {
			words[i] = capitalize(words[i])
		}
	}
	return strings.Join(words, strings.TrimSuffix(separator, "camel"))
}

func (c callContext) generateSecret(rng *rand.Rand) string {
	switch c.Secret {
	case "password":
		return generatePassword(rng)
	case "passphrase":
		return generatePassphrase(rng)
	}
	return generateRandomSecret(rng, c.Shape)
}

// failureRate counts the trials of one category.
type failureRate struct{ failureCount, trialCount int }

func (r *failureRate) addTrial(isFailure bool) {
	r.trialCount++
	if isFailure {
		r.failureCount++
	}
}

func (r *failureRate) getPercent() float64 {
	return 100 * float64(r.failureCount) / float64(max(1, r.trialCount))
}

// TestContexts plants secrets in the contexts of the corpus, and checks the leak and false-positive
// targets. With -v it lists each context that fails.
func TestContexts(t *testing.T) {
	rates := map[string]*failureRate{"random": {}, "password": {}, "passphrase": {}, "all secrets": {}, "look-alikes": {}}
	for _, context := range readContexts(t) {
		template := context.buildEvent("")
		rng := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(template))), 1))
		if context.Expected == "unchanged" {
			event := context.buildEvent(context.generateSecret(rng))
			masked := GetBuiltin().MaskJSON(event)
			rates["look-alikes"].addTrial(masked != event)
			if offset := lex.CountCommonPrefix(event, masked); masked != event {
				t.Logf("altered (%s): %s ▸%s %s", context.Kind, lex.PeekBack(event, offset, 110), MarkerPattern.FindString(masked[max(0, offset-1):]), lex.Peek(event, offset, 70))
			}
			continue
		}
		var leaks []string
		for range *secretsPerContext {
			secret := context.generateSecret(rng)
			event := context.buildEvent(secret)
			masked := GetBuiltin().MaskJSON(event)
			require.True(t, jsontext.Value(masked).IsValid(), masked)
			isFailure := isLeaked(masked, template, secret)
			rates[cmp.Or(context.Secret, "random")].addTrial(isFailure)
			rates["all secrets"].addTrial(isFailure)
			if isFailure {
				leaks = append(leaks, secret)
			}
		}
		if len(leaks) > 0 {
			t.Logf("%d leaks (%s) such as %s: %s %s %s", len(leaks), context.Kind, leaks[0], context.Tool, []byte(context.Arguments), []byte(context.Result))
		}
	}
	for _, category := range []string{"random", "password", "passphrase", "all secrets", "look-alikes"} {
		rate := rates[category]
		t.Logf("%s: %d of %d, %.2f%%", category, rate.failureCount, rate.trialCount, rate.getPercent())
	}
	maxPercents := map[string]float64{"random": 1, "all secrets": 3, "look-alikes": 8}
	if *contextFiles == corpusGlob {
		// The rules were tuned on the corpus, where the targets for new contexts would hide a regression.
		maxPercents = map[string]float64{"random": 0.4, "all secrets": 0.5, "look-alikes": 1}
	}
	for category, maxPercent := range maxPercents {
		assert.LessOrEqual(t, rates[category].getPercent(), maxPercent, category)
	}
}
