package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestApproveRequiresConfirmationAndEscapesText(t *testing.T) {
	pinsFile := filepath.Join(t.TempDir(), "pins.json")
	const pending = `{"version":1,"pins":[{"server":"s","kind":"tool","name":"a\u001b[2J","hash":"1","error_rules":"MCPG004","definition":{"description":"b\u202e"}}]}`
	require.NoError(t, os.WriteFile(pinsFile+".pending", []byte(pending), 0o600))
	runApproveCommand := func(input string) (string, int) {
		var output strings.Builder
		exitCode := runCommand([]string{"approve", "--pins-file", pinsFile}, standardStreams{strings.NewReader(input), &output, &output})
		return output.String(), exitCode
	}

	output, exitCode := runApproveCommand("")
	require.Equal(t, exitFailure, exitCode)
	require.Contains(t, output, "masked text: MCPG004")
	require.False(t, strings.ContainsAny(output, "\x1b\u202e"), output)
	output, _ = runApproveCommand("n\n")
	require.Contains(t, output, "Approved 0 of 1")
	require.NoFileExists(t, pinsFile)
	output, _ = runApproveCommand("Y\r\n")
	require.Contains(t, output, "Approved 1 of 1")
	output, _ = runApproveCommand("")
	require.Contains(t, output, "No tool awaits approval")
}
