package guard

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const fingerprintBytes = 16

// ComputeFingerprint returns 32 hex digits that identify the whole definition. Key order, white space and
// the notation of escapes and numbers are ignored; every character of every string is hashed, including
// invisible ones. Users store fingerprints, so the result must never change between releases.
func (d Definition) ComputeFingerprint() string { return d.computeDigest(false) }

// ComputeCanonicalFingerprint is ComputeFingerprint without regard to IsSetKey order and IsAbsent members.
// Those two predicates define equality for the scanner, the enforcer and the processor.
func (d Definition) ComputeCanonicalFingerprint() string { return d.computeDigest(true) }

// IsSetKey reports whether the array under key is a set. Some servers generate those from a hash table, so
// a different order is not a change.
func IsSetKey(key string) bool { return key == "required" || key == "enum" }

// IsAbsent reports whether an object member with this value counts as missing. The Python SDK writes those as null.
func IsAbsent(value rawjson.Value) bool { return value.Kind() == rawjson.Null }

func (d Definition) computeDigest(isCanonical bool) string {
	// A nested container is represented in its parent by its digest, so no byte is copied once for each level.
	stack := []container{{}}
	for token := range d.JSON.Tokens() {
		top := &stack[len(stack)-1]
		switch {
		case token.IsKey:
			top.key = token.Text.Str()
		case token.Text == "{" || token.Text == "[":
			stack = append(stack, container{bracket: token.Text[0], isSet: isCanonical && token.Text == "[" && IsSetKey(top.key)})
		case isCanonical && top.bracket == '{' && IsAbsent(token.Text):
		case token.Text != "}" && token.Text != "]":
			top.addMember(canonicalizeScalar(token.Text))
		case len(stack) > 1:
			stack = stack[:len(stack)-1]
			stack[len(stack)-1].addMember("#" + string(top.computeDigest()))
		}
	}
	digests := sha256.New()
	for _, unclosed := range stack {
		digests.Write(unclosed.computeDigest())
	}
	return hex.EncodeToString(digests.Sum(nil)[:fingerprintBytes])
}

type container struct {
	bracket byte
	isSet   bool
	key     string
	members []member
}

type member struct{ key, value string }

func (c *container) addMember(value string) { c.members = append(c.members, member{c.key, value}) }

func (c *container) computeDigest() []byte {
	if c.bracket == '{' {
		slices.SortStableFunc(c.members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	}
	if c.isSet {
		slices.SortFunc(c.members, func(a, b member) int { return strings.Compare(a.value, b.value) })
	}
	text := []byte{c.bracket}
	for _, m := range c.members {
		for _, part := range [...]string{m.key, m.value} {
			text = strconv.AppendInt(text, int64(len(part)), 10)
			text = append(text, ':')
			text = append(text, part...)
		}
	}
	sum := sha256.Sum256(text)
	return sum[:]
}

func canonicalizeScalar(value rawjson.Value) string {
	switch value.Kind() {
	case rawjson.String:
		return `"` + value.Str()
	case rawjson.Number:
		return canonicalizeNumber(string(value))
	}
	return string(value)
}

// canonicalizeNumber returns the same string for 100, 100.0 and 1E2, without rounding long numbers.
func canonicalizeNumber(number string) string {
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(number), "e")
	power, err := strconv.ParseInt(exponent, 10, 32)
	if hasExponent && err != nil {
		return number
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	power += int64(len(digits) - len(significant) - len(fraction))
	return mantissa[:len(mantissa)-len(unsigned)] + significant + "e" + strconv.FormatInt(power, 10)
}
