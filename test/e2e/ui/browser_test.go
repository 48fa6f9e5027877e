//go:build browser

package ui_test

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestBrowser runs testdata/browser/pages.test.js against three collectors.
func TestBrowser(t *testing.T) {
	chromiumPath, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or set CHROMIUM to its path")
	empty := newCollector().Start(t)
	markup := newCollector().Start(t)
	sendMarkupEvents(markup)

	cmd := exec.Command("node", "--test", "--test-reporter=spec", "pages.test.js")
	cmd.Dir = "testdata/browser"
	cmd.Env = append(os.Environ(), "CHROMIUM="+chromiumPath, "SAMPLE_URL="+startWithSample(t).GetUIURL().String(),
		"EMPTY_URL="+empty.GetUIURL().String(), "EMPTY_INGEST_URL="+empty.GetURL(), "MARKUP_URL="+markup.GetUIURL().String())
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Logf("%s", output)
}
