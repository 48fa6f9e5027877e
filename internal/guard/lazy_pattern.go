package guard

import (
	"regexp"
	"sync"
)

// compileLazily compiles pattern on first use, so that a program that checks no text does not pay for it at start-up.
func compileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
