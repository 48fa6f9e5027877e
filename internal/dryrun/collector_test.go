package dryrun

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCopyLog(t *testing.T) {
	var actual strings.Builder
	copyLog(&actual, strings.NewReader("warn\tfirst\x1b[2J\r\n\nunterminated"))
	assert.Equal(t, "collector: warn first\\u001b[2J\ncollector: unterminated\n", actual.String())
}
