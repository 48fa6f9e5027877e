package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedTable(t *testing.T) {
	expected, err := generateTable()
	require.NoError(t, err)
	actual, err := os.ReadFile("../../../../internal/redact/format/formats_generated.go")
	require.NoError(t, err)
	require.Equal(t, string(expected), string(actual), "run go generate ./internal/redact/format")
}
