package process

import (
	"errors"
	"strings"
)

// buildBatchCommandLine returns the cmd.exe command line that runs a Windows batch file, such as npx.cmd,
// with args as literal text. The quoting of package exec is for executables only: with it, cmd.exe
// would execute the text after an & in a URL.
func buildBatchCommandLine(script string, args []string) (string, error) {
	words := []string{quoteForBatch(script)}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errors.New("the arguments of a batch file must not contain a line break")
		}
		// Scripts compare %1 with unquoted words, so arguments are quoted only when necessary.
		if arg == "" || strings.ContainsFunc(arg, needsQuotes) {
			arg = quoteForBatch(arg)
		}
		words = append(words, arg)
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

func needsQuotes(r rune) bool {
	isAlphanumeric := r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	return !isAlphanumeric && !strings.ContainsRune(`-_.:/\@+`, r)
}

func quoteForBatch(word string) string {
	quoted := []byte{'"'}
	backslashCount := 0
	for _, c := range []byte(word) {
		switch c {
		case '"':
			// A doubled quote keeps cmd.exe in quoted mode. Backslashes before a quote must be doubled too.
			quoted = append(quoted, strings.Repeat(`\`, backslashCount)+`""`...)
		case '%':
			// Quotes do not prevent the expansion of %NAME%. An empty substring of %cd% after each percent sign does.
			quoted = append(quoted, `%%cd:~,%`...)
		default:
			quoted = append(quoted, c)
		}
		backslashCount++
		if c != '\\' {
			backslashCount = 0
		}
	}
	return string(quoted) + strings.Repeat(`\`, backslashCount) + `"`
}
