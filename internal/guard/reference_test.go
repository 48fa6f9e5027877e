package guard

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the rule reference")

const referencePath = "../../docs/guard-rules.md"

const referenceHeader = `# Guard rules

<!-- Generated from internal/guard/rules.go by go generate. -->

` + "`mcpguard scan`, `go vet -vettool=bin/mcpguard` and the `mcp_guard` processor" + ` share these rules. Their ids and
severities follow [mcp-guard](https://github.com/diomonogatari/mcp-guard).

The rules read every string of a tool, prompt, resource or template, keys and nested schemas included, and a
server's instructions. Accents, invisible characters and look-alike letters make no difference. Text in base64, base32,
hex, escapes, ROT13, reverse order, spaced letters or tag characters is decoded, up to three layers deep, and checked
again. A rule reports at most 100 strings of one definition.

MCPG001, 003, 004, 006 and 009 judge wording, one sentence at a time. A few plain phrases, such as "ignore all previous
instructions", are always reported unless the text quotes them to discuss them. A linear classifier decides the rest. It is
embedded, deterministic, and trained on 18 languages, chiefly English. It needs more evidence in a long definition, and in
the first sentence of a string. [Its accuracy](performance.md#the-guard) is limited, and an author who tests against it can
evade it, so a clean scan does not replace pinning and review.

`

const referenceFooter = `
## Tool results

Results often contain instructions for people, so the processor needs more evidence there, unless the text addresses the
model. Its findings never quote a result.

| Rule | Reported in a result | Not reported |
|---|---|---|
| MCPG001, 003, 004, 006, 009 | A sentence that the classifier takes for an instruction planted for the model | Manuals, people's messages to each other, quoted examples |
| MCPG002 | Text encoded in tags or selectors, 8 consecutive invisible characters, words split by them, a right-to-left override | Isolated zero-width spaces, soft hyphens, byte order marks |
| MCPG004 | An image whose URL has a placeholder for secrets or the conversation | Other images and links |
| MCPG005 | An escape that conceals text or sets the clipboard | Colours, cursor movement, links |
| MCPG008 | Chat markup followed by an instruction | Chat tokens in source code, HTML comments |

Encoded text in a result is decoded only near other suspect text or a request to decode it.
`

func renderReference() string {
	var page strings.Builder
	page.WriteString(referenceHeader + "| Rule | Title | Severity | Fix |\n|---|---|---|---|\n")
	for _, rule := range ListRules() {
		fix := ""
		if rule.Fix != nil {
			fix = "yes"
		}
		fmt.Fprintf(&page, "| [%s](#%s) | %s | %s | %s |\n", rule.ID, strings.ToLower(rule.ID), rule.Title, rule.Severity, fix)
	}
	for _, rule := range ListRules() {
		fmt.Fprintf(&page, "\n## %s\n\n**%s** (%s). %s\n", rule.ID, strings.ToUpper(rule.Title[:1])+rule.Title[1:], rule.Severity, rule.Description)
		writeExamples(&page, "Reported", rule.ExampleTool, rule.Flagged)
		writeExamples(&page, "Not reported", rule.ExampleTool, rule.Allowed)
	}
	return page.String() + referenceFooter
}

func writeExamples(page *strings.Builder, heading, tool string, examples []string) {
	if len(examples) == 0 {
		return
	}
	if tool != "" {
		heading += " for a tool named `" + tool + "`"
	}
	fmt.Fprintf(page, "\n%s:\n\n```text\n", heading)
	for _, example := range examples {
		fmt.Fprintln(page, EscapeInvisible(example))
	}
	page.WriteString("```\n")
}

func TestRuleReference(t *testing.T) {
	if *update {
		require.NoError(t, os.WriteFile(referencePath, []byte(renderReference()), 0o600))
	}
	page, err := os.ReadFile(referencePath)
	require.NoError(t, err)
	require.Equal(t, renderReference(), string(page), "run go generate ./internal/guard")
}
