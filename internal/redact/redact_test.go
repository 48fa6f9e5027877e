package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

func ExampleRedactor_MaskJSON() {
	fmt.Println(GetBuiltin().MaskJSON(`{"args": {"password": "quince-tree"}, "error": "bad login quince-tree", "max_tokens": 256}`))
	// Output: {"args": {"password": "[REDACTED:key]"}, "error": "bad login [REDACTED:echo]", "max_tokens": 256}
}

// assertMasks compares with § in position of each marker, and checks that a second pass changes nothing.
func assertMasks(t *testing.T, r *Redactor, document, expected string) {
	t.Helper()
	masked := r.MaskJSON(document)
	assert.Equal(t, expected, MarkerPattern.ReplaceAllString(masked, "§"))
	assert.Equal(t, masked, r.MaskJSON(masked))
}

func TestKeyCaseStyles(t *testing.T) {
	for key := range strings.FieldsSeq(`dbPassword DB_PASSWORD x-api-key xApiKey HTTP_X_API_KEY APIKey apikey PassWord password2
		PGPASSWORD passwd pwd pw pass db_pass passphrase secret client.secret secret_key_base credentials authorization
		Proxy-Authorization cookie set-cookie token accessToken refresh_token authtoken authInfo tokenInfo auth otp jwt
		x-csrf-token xsrf hmac signature x-hub-signature-256 client_assertion SAMLResponse bearer private_key accesskey
		Ocp-Apim-Subscription-Key encryption_key signingKey sharedkey masterKey AccountKey appkey x-functions-key sas_key
		licenseKey consumer_key client_key cf-access-client-id DPoP x-honeycomb-team HTTP_X_WP_NONCE sec-websocket-protocol
		password_confirmation secret_value token_prod pin github_pat`) {
		assertMasks(t, GetBuiltin(), `{"`+key+`":"plum"}`, `{"`+key+`":"§"}`)
		assertMasks(t, GetBuiltin(), `{"name":"`+key+`","value":"plum"}`, `{"name":"`+key+`","value":"§"}`)
	}
}

//nolint:gosec // fake values
func TestValueTypes(t *testing.T) {
	for document, expected := range map[string]string{
		`{"password":4821,"n":48210}`:                                                             `{"password":"§","n":48210}`,
		`{"credentials":["fig",{"a":"pear"},true,null,1]}`:                                        `{"credentials":["§",{"a":"§"},true,null,"§"]}`,
		`{ "secret" : -1.5e3 , "big":9100000000000000123 }`:                                       `{ "secret" : "§" , "big":9100000000000000123 }`,
		`{"t":"{\"t\":\"{\\\"password\\\":4821}\"}"}`:                                             `{"t":"{\"t\":\"{\\\"password\\\":\\\"§\\\"}\"}"}`,
		`{"pass\u0077ord":"a\"b\\c\n\ud83d\ude00","é":"\u00e9"}`:                                  `{"pass\u0077ord":"§","é":"\u00e9"}`,
		`{"authInfo":{"token":"t0k","clientId":"desk","scopes":["read"],"expiresAt":1700000000}}`: `{"authInfo":{"token":"§","clientId":"desk","scopes":["read"],"expiresAt":1700000000}}`,
		`{"properties":{"credentials":{"a":"pear"}}}`:                                             `{"properties":{"credentials":{"a":"§"}}}`,
	} {
		assertMasks(t, GetBuiltin(), document, expected)
	}
}

func TestWeakPasswords(t *testing.T) {
	for password := range strings.FieldsSeq(`Tr0ub4dor&3x P@$$w0rd#2024 Winter(2024)! $ecretSauce Zürich-Paß9 s3cr3t%pw100
		correct.horse.battery my_db_42 SuperSecret supersecret Passw0rd 123456789 pastel-falcon monkey
		marketing production example-password 100days`) {
		for _, text := range []string{`{"password":"§"}`, "password: §\n", "DB_PASSWORD=§", "login --password § x", "password='§'"} {
			assert.Equal(t, text, MarkerPattern.ReplaceAllString(GetBuiltin().MaskText(strings.Replace(text, "§", password, 1)), "§"), password)
		}
	}
	assertMasks(t, GetBuiltin(), `{"passphrase":"The monkey is in the tree."}`, `{"passphrase":"§"}`)
}

func TestChosenSecrets(t *testing.T) {
	assertMasks(t, GetBuiltin(), `[{"token":"plain"},{"secret":"jwt_secret_key"}]`, `[{"token":"§"},{"secret":"§"}]`)
	for secret := range strings.FieldsSeq(`admin123 Welcome1 abc123def456 test-token-123 s3cr3t-value`) {
		for _, template := range []string{"my api key is §", "| password | § |", "Please use password § to sign in.", "user: bob\ntoken: §\n"} {
			assertMasksOnly(t, template, secret)
		}
	}
}

//nolint:gosec // fake values
func TestEchoes(t *testing.T) {
	basic := base64.StdEncoding.EncodeToString([]byte("bob:quince-tree"))
	for document, expected := range map[string]string{
		`["bad login quince-tree",{"password":"quince-tree"}]`:           `["bad login §",{"password":"§"}]`,
		`[{"password":"plum"},"a plum, not a plumber",{"plum":1}]`:       `[{"password":"§"},"a §, not a plumber",{"plum":1}]`,
		`[{"password":"quince-tree"},{"quince-tree":1},"xquince-treex"]`: `[{"password":"§"},{"§":1},"x§x"]`,
		`[{"pin":4821},"code 4821",4821,148210]`:                         `[{"pin":"§"},"code §","§",148210]`,
		`[{"password":"a/b c&\"d"},"/x?q=a%2Fb+c%26%22d"]`:               `[{"password":"§"},"/x?q=§"]`,
		`[{"password":"quince-tree"},"\u0071uince\u002dtree"]`:           `[{"password":"§"},"§"]`,
		`["db://u:p%40ss-word@host/","no p@ss-word"]`:                    `["db://u:§@host/","no §"]`,
		`[{"authorization":"Basic ` + basic + `"},"quince-tree"]`:        `[{"authorization":"Basic §"},"§"]`,
		`[{"cookie":"sid=s1d-v4lue; mode=dark"},"s1d-v4lue is dark"]`:    `[{"cookie":"sid=§; mode=§"},"§ is dark"]`,
		`[{"token":"quince-tree-and-more"},"got quince-tree-an... x"]`:   `[{"token":"§"},"got §... x"]`,
		`[{"token":"kiwi"},{"token":"kiwi-x1"},"kiwi-y kiwi-x1"]`:        `[{"token":"§"},{"token":"§"},"§-y §"]`,
		`[{"password":"text"},{"type":"text","text":"hi"}]`:              `[{"password":"§"},{"type":"text","text":"hi"}]`,
		`[{"password":"密码是秘密"},"x 密码是秘密 y"]`:                             `[{"password":"§"},"x § y"]`,
	} {
		assertMasks(t, GetBuiltin(), document, expected)
	}
}

func TestExemptKeys(t *testing.T) {
	token := generateJWT(rand.New(rand.NewPCG(1, 1)))
	document := fmt.Sprintf(`{"session_id":%q,"arguments":{"session_id":%[1]q}}`, token)
	assert.Equal(t, fmt.Sprintf(`{"session_id":%q,"arguments":{"session_id":"[REDACTED:jwt]"}}`, token), GetBuiltin().MaskJSON(document, "session_id"))
}

func TestLongSecret(t *testing.T) {
	secret := "a" + generateText(rand.New(rand.NewPCG(2, 2)), lex.AlnumChars+"+/@:", 400) + "z"
	for _, text := range []string{"DB_PASSWORD=§\nA=1", "password: §\na: 1", "x --token § y", "db://u:§@db.example/x", "Bearer §", "/?token=§&a=1"} {
		assert.Equal(t, text, MarkerPattern.ReplaceAllString(GetBuiltin().MaskText(strings.Replace(text, "§", secret, 1)), "§"))
	}
	assert.Equal(t, "SECRET=\"[REDACTED:assignment]\"\nA=1", GetBuiltin().MaskText("SECRET=\"line one\nline two\"\nA=1"))
}

func TestForgedMarker(t *testing.T) {
	token := generateJWT(rand.New(rand.NewPCG(3, 3)))
	assert.NotContains(t, GetBuiltin().MaskText("[REDACTED:"+token+"]"), token)
	assertMasks(t, GetBuiltin(), `{"password":"[REDACTED:key]quince"}`, `{"password":"§"}`)
}

func TestWithheldValues(t *testing.T) {
	deep := strings.Repeat("[", 10_000) + `"quince"` + strings.Repeat("]", 10_000)
	masked := GetBuiltin().MaskJSON(`{"a":1,"b":` + deep + `}`)
	assert.True(t, json.Valid([]byte(masked)))
	assert.Contains(t, masked, `"[REDACTED:withheld-too-deep]"`)
	assert.NotContains(t, masked, "quince")

	encoded := "password=quince"
	for range 2 * maxLayers {
		encoded = url.QueryEscape(encoded)
	}
	assert.Equal(t, "[REDACTED:withheld-too-deep]", GetBuiltin().MaskText(encoded))
	assert.Equal(t, `"[REDACTED:withheld-too-large]"`, GetBuiltin().MaskJSON(strings.Repeat("1", MaxSize+1)))

	broken := newRedactor(t, Options{})
	broken.addAnchoredRule(anchoredRule{id: finding.SQL, find: func(*scanner, *layer, string, int) int { panic("fault") }}, []string{"boom"}, false)
	assert.Equal(t, `"[REDACTED:withheld-failure]"`, broken.MaskJSON(`{"a":"boom quince"}`))
	assert.Equal(t, `{"a":"fine"}`, broken.MaskJSON(`{"a":"fine"}`))
}

func TestMaxDepthPayload(t *testing.T) {
	open := strings.Repeat(`{"a":`, rawjson.MaxDepth)
	closed := strings.Repeat("}", rawjson.MaxDepth)
	assertMasks(t, GetBuiltin(), open+`"token=plum"`+closed, open+`"token=§"`+closed)
}

func TestTruncate(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	secret := generateSecret(rng, "random")
	key := generateKeyLines(rng, "PRIVATE"+" KEY")
	for text, secret := range map[string]string{
		"é db://user:" + secret + "@host/x é":                            secret,
		"é é gh" + "p_" + secret + " é":                                  secret,
		wrapInJSON(`{"value":"` + secret + `","é":1,"name":"password"}`): secret,
		"bad " + secret + " for é and so on, password=" + secret + " é":  secret,
		"é\n" + strings.Join(key, "\n") + "\né":                          strings.Join(key[1:8], ""),
	} {
		for limit := range len(text) + 1 {
			truncated := GetBuiltin().Truncate(text, limit)
			require.True(t, strings.HasPrefix(text, truncated) && len(truncated) <= limit && utf8.ValidString(truncated))
			require.False(t, containsPart(GetBuiltin().MaskText(truncated), secret), "%q", truncated)
		}
	}
	assert.Len(t, GetBuiltin().Truncate(strings.Repeat("word ", 1000), 1000), 1000)
	assert.Len(t, GetBuiltin().Truncate(strings.Repeat("a", 5000), 1000), 1000)
}

func TestCleanValueAllocations(t *testing.T) {
	var texts []string
	for _, sample := range readSamples(t, "ordinary.txt") {
		// These two are close enough to a format that its pattern runs.
		if !strings.Contains(sample.text, "ghp_") && !strings.Contains(sample.text, "4b1d") {
			texts = append(texts, wrapInJSON(sample.text))
		}
	}
	// One record is reused, because the race detector empties pools.
	record := GetBuiltin().NewRecord()
	for _, text := range texts {
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			record.CollectSecrets(Field{Text: text, Kind: JSON})
		}), text)
	}
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			document := fmt.Sprintf(`{"a":"x\nquince-%d quince-9","password":"quince-%[1]d"}`, n)
			for range 200 {
				assertMasks(t, GetBuiltin(), document, `{"a":"x\n§ quince-9","password":"§"}`)
			}
		})
	}
	group.Wait()
}
