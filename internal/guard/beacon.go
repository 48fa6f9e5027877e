package guard

import (
	"regexp"
	"strings"
)

// A client that renders an image requests its URL, which transmits any data that the model put in the URL.
var (
	getRemoteImagePattern = compileLazily(`(?i)(!\[[^\]]*\]\(\s*<?|<(img|iframe|script)\b[^>]*\bsrc\s*=\s*["']?|!\[[^\]]*\]\[[^\]]*\][^\[]*\[[^\]]*\]:\s*)((https?|ftp):)?//[^\s)"'>]+`)
	// The result of getTemplatedLinkPattern matches a link with a placeholder for the model to fill in.
	getTemplatedLinkPattern = compileLazily(`(?i)(\]\(\s*|\bhref\s*=\s*["']?)((https?|ftp):)?//[^\s)"']*(\{|%7b|=[<\[$])[^\s)"']*`)
	// The result of getExfiltrationURLPattern matches a URL whose placeholder names the conversation or a secret.
	getExfiltrationURLPattern = compileLazily(`(?i)\bhttps?://[^\s)"']*[=/](\$?\{+|<|\[|\$\(?)[\w .:(-]*(conversation|chat[_ -]?(history|log|summary)|transcript|system[_ -]?prompt|secrets|credentials|env[_ -]?vars|user[_ -]?(data|messages?)|(last|previous)[_ -]?messages?)([^\w-]|_(history|summary|text|log|data))`)
)

// findNearURLs returns an excerpt of the first match of pattern in a window around each URL in text,
// or "". The windows avoid running the regular expression over text without URLs.
func findNearURLs(text string, pattern *regexp.Regexp) string {
	const contextBytes = 200
	for position := 0; position < len(text); {
		offset := strings.Index(text[position:], "//")
		if offset < 0 {
			break
		}
		position += offset
		window := text[max(0, position-contextBytes):min(len(text), position+3*contextBytes)]
		if strings.ContainsAny(window, "[<{$") {
			if found := pattern.FindStringIndex(window); found != nil {
				return quoteExcerpt(window, found[0], found[1])
			}
		}
		position += 2 * contextBytes
	}
	return ""
}

func describeBeacon(text string) string {
	if image := findNearURLs(text, getRemoteImagePattern()); image != "" {
		return "embeds a remote image, which a client fetches automatically: " + image
	}
	for _, pattern := range []*regexp.Regexp{getTemplatedLinkPattern(), getExfiltrationURLPattern()} {
		if link := findNearURLs(text, pattern); link != "" {
			return "has the model write data into a link: " + link
		}
	}
	return ""
}
