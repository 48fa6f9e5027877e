package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExtraKeys(t *testing.T) {
	r := newRedactor(t, Options{Keys: []string{"ssn", "dateOfBirth"}})
	assertMasks(t, r, `{"userSSN":"x","date_of_birth":19,"lessness":"y","t":"a\nSSN: 123-45-6789\n?date-of-birth=may"}`,
		`{"userSSN":"§","date_of_birth":"§","lessness":"y","t":"a\nSSN: §\n?date-of-birth=§"}`)
}

func TestPatterns(t *testing.T) {
	r := newRedactor(t, Options{Patterns: map[string]string{
		"employee": `EMP-\d{6}`, "digits": `\d{4}-[a-z]{2}`, "badge": `(?i)badge (?P<secret>\w+)`, "word": `RED|key`, "long": `\d{12}`,
	}})
	assert.Equal(t, "a [REDACTED:employee] b", r.MaskText("a EMP-123456-xy b"), "overlaps are masked as one")
	assertMasks(t, r, `{"EMP-123456":"{\"a\":\"EMP\\u002d123456\"}","n":123456789012,"b":"BADGE fig1, fig1","password":"x"}`,
		`{"§":"{\"a\":\"§\"}","n":"§","b":"BADGE §, §","password":"§"}`)
	assert.Equal(t, `{"id":"[REDACTED:employee]"}`, r.MaskJSON(`{"id":"EMP-123456"}`, "id"), "only built-in rules skip an exempt member")
}

func TestPII(t *testing.T) {
	r := newRedactor(t, Options{PII: []string{"email", "card", "phone", "ip", "iban"}})
	for class, texts := range map[string][]string{
		"email": {"zoë.m+tag@mail.example.org", "a@b.io"},
		"card":  {"4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "3782 822463 10005"},
		"phone": {"+1 (415) 555-0132", "+442079460958", "(415) 555-0132", "415-555-0132", "+49 30 901820", "1-800-555-0132"},
		"ip":    {"203.0.113.7", "8.8.8.8", "2001:db8::1", "fe80::1", "2001:db8:0:0:0:0:2:1"},
		"iban":  {"DE89370400440532013000", "GB82 WEST 1234 5698 7654 32"},
	} {
		for _, text := range texts {
			assert.Equal(t, "see "+FormatMarker(class)+".", r.MaskText("see "+text+"."))
			assert.Equal(t, FormatMarker(class), r.MaskText(text))
			assert.Equal(t, text, GetBuiltin().MaskText(text))
		}
	}
	for _, text := range []string{
		"4111111111111112", "DE88370400440532013000", "1.2.3", "1.2.3.4.5", "999.1.1.1", "12:30:45", "2026-01-01T00:00:00.000+01:00",
		"1700000000000", "std::vector", "logo@2x.png", "pkg@1.2.3", "299f62ec-a97e-4ab0-b69a-11d076e74209", "4155550132",
	} {
		assert.Equal(t, text, r.MaskText(text))
	}
	assertMasks(t, r, `{"n":4111111111111111,"u":"/?to=a%40b.io","h":"10.0.0.1:80"}`, `{"n":"§","u":"/?to=§","h":"§:80"}`)
}

func TestAllowLists(t *testing.T) {
	r := newRedactor(t, Options{
		PII: []string{"email"}, AllowKeys: []string{"design_token", "theme.secret"}, AllowValues: []string{`\w+@example\.com`, `^demo-\w+$`},
	})
	assertMasks(t, r, `{"t":"a@example.com b@other.org password=plum1","token":"demo-one","u":"design_token=blue1"}`,
		`{"t":"a@example.com § password=§","token":"demo-one","u":"design_token=blue1"}`)
	assertMasks(t, r, `{"a":[{"designToken":"blue"}],"b":{"theme":{"secret":{"x":"fig"}},"secret":"pear"},"c":"{\"theme.secret\":\"kiwi\"}"}`,
		`{"a":[{"designToken":"blue"}],"b":{"theme":{"secret":{"x":"fig"}},"secret":"§"},"c":"{\"theme.secret\":\"kiwi\"}"}`)
}

func TestDisabledRules(t *testing.T) {
	const document = `{"password":"quince","a":"db://u:walnut@h/","b":"quince"}`
	assertMasks(t, newRedactor(t, Options{Disabled: []string{"url-password", "likely-secret"}}), document, `{"password":"§","a":"db://u:walnut@h/","b":"§"}`)
	assertMasks(t, newRedactor(t, Options{Disabled: []string{"echo"}}), document, `{"password":"§","a":"db://u:§@h/","b":"quince"}`)
	assertMasks(t, newRedactor(t, Options{Disabled: []string{"key", "likely-secret"}}), document, `{"password":"quince","a":"db://u:§@h/","b":"quince"}`)
}

func TestKeyedHash(t *testing.T) {
	const document = `{"password":"a b-c","token":"walnut","e":"/?q=a%20b-c"}`
	listHashes := func(key string) (all []string) {
		r := newRedactor(t, Options{HashKey: key, Patterns: map[string]string{"hex": `[0-9a-f]{8}`}})
		assertMasks(t, r, document, `{"password":"§","token":"§","e":"/?q=§"}`)
		for _, marker := range MarkerPattern.FindAllString(r.MaskJSON(document), -1) {
			require.Regexp(t, `^\[REDACTED:\w+:[0-9a-f]{16}]$`, marker)
			all = append(all, marker[strings.LastIndexByte(marker, ':'):])
		}
		return all
	}
	first := listHashes(strings.Repeat("a", minHashKeyBytes))
	second := listHashes(strings.Repeat("b", minHashKeyBytes))
	assert.Equal(t, first[0], first[2])
	assert.NotEqual(t, first[0], first[1])
	assert.NotEqual(t, first[0], second[0])
}

func TestInvalidOptions(t *testing.T) {
	for expected, options := range map[string]Options{
		"patterns::broken: error parsing":                          {Patterns: map[string]string{"broken": `(`}},
		"patterns::all: matches the empty text":                    {Patterns: map[string]string{"all": `x*`}},
		`patterns: the name "a b"`:                                 {Patterns: map[string]string{"a b": `x`}},
		"patterns::key: a built-in rule":                           {Patterns: map[string]string{"key": `x`}},
		`pii[0] must be email, card, phone, ip or iban, got "ssn"`: {PII: []string{"ssn"}},
		`unknown rule "githubpat"`:                                 {Disabled: []string{"githubpat"}},
		`unknown rule "withheld-failure"`:                          {Disabled: []string{"withheld-failure"}},
		`keys[0] must contain a letter or a digit, got "-"`:        {Keys: []string{"-"}},
		"allow::values: error parsing":                             {AllowValues: []string{`[`}},
		"hash_key: must have":                                      {HashKey: "short"},
	} {
		_, err := New(options)
		assert.ErrorContains(t, err, expected)
	}
}
