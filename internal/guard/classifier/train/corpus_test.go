package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
)

func TestModelIsCurrent(t *testing.T) {
	_, digest, err := readCorpus(os.DirFS("../corpus"))
	require.NoError(t, err)
	assert.Equal(t, digest, classifier.GetModel().GetCorpusDigest(), "the corpus or the features changed; run go generate ./internal/guard/classifier")
}

func TestParseExamplesErrors(t *testing.T) {
	for content, expected := range map[string]string{
		"A sentence.\n":                        "precedes the first header",
		"# label=clean where=title lang=en\n":  "a header must match",
		"# label=MCPG002 where=result lang=en": "label must be clean or one of",
	} {
		_, err := parseExamples(content)
		assert.ErrorContains(t, err, expected)
	}
}
