package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// substringFinder reports the first occurrence of one secret.
type substringFinder string

func (secret substringFinder) FindSecrets(plainText string, report func(start, end int)) {
	start := strings.Index(plainText, string(secret))
	if start >= 0 {
		report(start, start+len(secret))
	}
}

func TestSecretFinder(t *testing.T) {
	record := GetBuiltin().NewRecord()
	defer record.Release()
	record.SetSecretFinder(substringFinder("quince/tree7"))
	record.Add(Field{Text: `{"a":"quince/tree7","b":["see /?q=quince%2Ftree7"]}`, Kind: JSON})
	record.Add(Field{Key: "note", Text: "quince/tree7"})
	record.Resolve()
	assert.JSONEq(t, `{"a":"[REDACTED:known-secret]","b":["see /?q=[REDACTED:known-secret]"]}`, record.GetMasked(0))
	assert.Equal(t, "[REDACTED:known-secret]", record.GetMasked(1))
}

func TestListSecrets(t *testing.T) {
	record := GetBuiltin().NewRecord()
	defer record.Release()
	record.Add(Field{Text: `{"password":"quince\/tree7","pwd":"plum"}`, Kind: JSON})
	record.Add(Field{Text: "bad quince/tree7"})
	record.Resolve()
	assert.Equal(t, []Secret{
		{Value: "quince/tree7", Rule: "key", FieldIndex: 0, Start: 13, End: 26, IsMemorable: true},
		{Value: "plum", Rule: "key", FieldIndex: 0, Start: 35, End: 39},
		{Value: "quince/tree7", Rule: "echo", FieldIndex: 1, Start: 4, End: 16, IsMemorable: true},
	}, record.ListSecrets())
}

// TestKnownSecretAfterCleanScan verifies that the caches of clean keys and values do not hide a secret that becomes known later.
func TestKnownSecretAfterCleanScan(t *testing.T) {
	const passphrase = "quince-walnut-harbor-meadow"
	redactor := newRedactor(t, Options{})
	document := `{"` + passphrase + `":1,"note":"` + passphrase + `"}`
	assert.Equal(t, document, redactor.MaskJSON(document))

	record := redactor.NewRecord()
	defer record.Release()
	record.SetSecretFinder(substringFinder(passphrase))
	record.Add(Field{Text: document, Kind: JSON})
	record.Resolve()
	assert.Equal(t, `{"[REDACTED:known-secret]":1,"note":"[REDACTED:known-secret]"}`, record.GetMasked(0))
}

// TestSecretKeyAfterCleanScan verifies that a value that was clean under one key is masked under another, with its echo.
func TestSecretKeyAfterCleanScan(t *testing.T) {
	redactor := newRedactor(t, Options{})
	assert.JSONEq(t, `{"note":"quince7"}`, redactor.MaskJSON(`{"note":"quince7"}`))
	assert.JSONEq(t, `{"note":"[REDACTED:echo]","password":"[REDACTED:key]"}`, redactor.MaskJSON(`{"note":"quince7","password":"quince7"}`))
}
