package web

import (
	"html/template"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRenderText(t *testing.T) {
	const hidden = `<span class="hidden-text" title="Hidden characters">`
	for text, expected := range map[string]template.HTML{
		"<b a='1'>&\"":                    "&lt;b a=&#39;1&#39;&gt;&amp;&#34;",
		"é 日本\tb\r\nc\xff":                "é 日本\tb\nc\uFFFD",
		"a=[REDACTED:key] [REDACTED:<b>]": `a=<mark class="masked">[REDACTED:key]</mark> [REDACTED:&lt;b&gt;]`,
		"a\u200b\u202eb\x1b[2J":           "a" + hidden + "U+200B U+202E</span>b" + hidden + "U+001B</span>[2J",
		strings.Repeat("\U000E003C", 9):   hidden + "U+E003C and 8 more: “" + "&lt;&lt;&lt;&lt;&lt;&lt;&lt;&lt;&lt;" + "”</span>",
	} {
		assert.Equal(t, expected, renderText(text))
	}
}

func FuzzRenderText(f *testing.F) {
	for _, seed := range []string{"</mark><script>", "[REDACTED:a]\u2066\"", "\xe2\x80\xff\x8b", "\U000E0022\r"} {
		f.Add(seed)
	}
	ownTagPattern := regexp.MustCompile(`<mark class="masked">|<span class="hidden-text" title="Hidden characters">|</mark>|</span>`)
	f.Fuzz(func(t *testing.T, text string) {
		content := ownTagPattern.ReplaceAllString(string(renderText(text)), "")
		assert.False(t, strings.ContainsAny(content, `<>"'`), content)
		assert.False(t, strings.ContainsFunc(content, isHidden), content)
	})
}
