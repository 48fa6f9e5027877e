package stdioproxy

import (
	"strings"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// maxRecordedLineBytes is the part of an output line that is recorded.
const maxRecordedLineBytes = 8 << 10

// outputMasker masks output lines together with their neighbours, because a line of a PEM key, or a
// value below its name, does not look like a secret by itself.
type outputMasker struct {
	// getStartupSecrets returns the secrets in the server's environment and command, which it may print bare.
	getStartupSecrets func() []string
	// onSecrets receives the secrets of each batch that has any.
	onSecrets func([]redact.Secret)
}

func newOutputMasker(command, environment []string, onSecrets func([]redact.Secret)) *outputMasker {
	return &outputMasker{
		getStartupSecrets: sync.OnceValue(func() []string { return findStartupSecrets(command, environment) }),
		onSecrets:         onSecrets,
	}
}

func findStartupSecrets(command, environment []string) (secrets []string) {
	record := redact.GetBuiltin().NewRecord()
	defer record.Release()
	record.Add(redact.Field{Text: strings.Join(command, " ")})
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if name != "PWD" && name != "OLDPWD" { // directories, not passwords
			record.Add(redact.Field{Key: name, Text: value})
		}
	}
	record.Resolve()
	for _, secret := range record.ListSecrets() {
		if len(secret.Value) >= redact.MinKnownSecretBytes {
			secrets = append(secrets, secret.Value)
		}
	}
	return secrets
}

// maskLines returns the masked text of each of batch.lines.
func (m *outputMasker) maskLines(batch outputBatch) []string {
	text := string(batch.text)
	record := redact.GetBuiltin().NewRecord()
	defer record.Release()
	for _, secret := range m.getStartupSecrets() {
		record.AddSecret(secret)
	}
	fieldIndex := record.Add(redact.Field{Text: text})
	if record.Resolve() {
		m.onSecrets(record.ListSecrets())
	}
	secrets := record.ListMaskedRanges(fieldIndex)
	maskedLines := make([]string, len(batch.lines))
	for i, line := range batch.lines {
		maskedLines[i] = maskRange(text, line.start, min(line.end, line.start+maxRecordedLineBytes), secrets)
		if line.end-line.start > maxRecordedLineBytes {
			maskedLines[i] += truncate.Ellipsis
		}
	}
	return maskedLines
}

// maskRange returns text[start:end] with a marker for each part of secrets, which are ordered by offset.
func maskRange(text string, start, end int, secrets []redact.MaskedRange) string {
	var masked strings.Builder
	for _, secret := range secrets {
		if secret.End <= start || secret.Start >= end {
			continue
		}
		masked.WriteString(text[start:max(start, secret.Start)])
		masked.WriteString(redact.FormatMarker(secret.Rule))
		start = min(secret.End, end)
	}
	masked.WriteString(text[start:end])
	return strings.TrimSuffix(masked.String(), "\r")
}
