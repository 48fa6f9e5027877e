package stdioproxy

import (
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

type outputSpy struct {
	isUnnamed bool

	mu    sync.Mutex
	lines []observer.OutputLine
}

func (s *outputSpy) RecordOutput(line observer.OutputLine) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, line)
}

func (s *outputSpy) HasServerName() bool { return !s.isUnnamed }

func (s *outputSpy) listTexts() (texts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range s.lines {
		texts = append(texts, line.Text)
	}
	return texts
}

func newOutputFixture(environment ...string) (*outputLog, *outputSpy) {
	spy := new(outputSpy)
	return newOutputLog("stderr", spy, newOutputMasker([]string{"server"}, environment, func([]redact.Secret) {})), spy
}

func TestOutputLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, spy := newOutputFixture()
		spy.isUnnamed = true
		longLine := strings.Repeat("word ", maxScannedLineBytes)
		log.appendOutput([]byte("one\r\n\n  t\xc3"))
		log.appendOutput([]byte("\xb1o\n" + longLine + "\nlast"))
		synctest.Sleep(serverNameTimeout / 2)
		assert.Empty(t, spy.listTexts())
		synctest.Sleep(serverNameTimeout)
		assert.Len(t, spy.listTexts(), 3)
		log.flushTail()
		assert.Equal(t, []string{"one", "  tño", longLine[:maxRecordedLineBytes] + "...", "last"}, spy.listTexts())
	})
}

func TestOutputRateLimitKeepsTail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lineCount = 50_000
		log, spy := newOutputFixture()
		for n := range lineCount {
			log.appendOutput(fmt.Appendf(nil, "line %d\n\n", n))
		}
		assert.Less(t, len(log.current.text), 4*contextBytes)
		log.flushTail()
		require.Len(t, spy.lines, outputBurst+outputTailLines)
		assert.Equal(t, lineCount-len(spy.lines), spy.lines[outputBurst].SuppressedCount)
		assert.Equal(t, fmt.Sprint("line ", lineCount-1), spy.lines[len(spy.lines)-1].Text)
	})
}

func TestOutputMasksSecretsAcrossLines(t *testing.T) {
	keyBytes := make([]byte, 1200)
	_, _ = rand.NewChaCha8([32]byte{}).Read(keyBytes)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE" + " KEY", Bytes: keyBytes}))
	keyLines := strings.Split(strings.TrimSpace(key), "\n")
	password := "quince" + "-tree-" + "41"
	for name, testCase := range map[string]struct {
		noiseCount int
		lineDelay  time.Duration
	}{
		"at once":           {},
		"line by line":      {lineDelay: time.Second},
		"suppressed header": {noiseCount: 5000, lineDelay: 30 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				log, spy := newOutputFixture("DB_PASSWORD="+password, "PWD=/srv/checkout-7")
				log.appendOutput([]byte(strings.Repeat("noise\n", testCase.noiseCount)))
				for line := range strings.Lines(key + "{\n  \"password\":\n    \"plum\"\n}\nusing " + password + " in /srv/checkout-7\n") {
					log.appendOutput([]byte(line))
					time.Sleep(testCase.lineDelay)
				}
				log.flushTail()
				recorded := strings.Join(spy.listTexts(), "\n")
				for _, secret := range append(keyLines[1:len(keyLines)-1:len(keyLines)-1], "plum", password) {
					require.NotContains(t, recorded, secret)
				}
				assert.Regexp(t, `using \[REDACTED:.*] in /srv/checkout-7$`, recorded)
			})
		})
	}
}
