package stdioproxy

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOutputDrainTimeout(t *testing.T) {
	const relayDuration = 3 * outputDrainTimeout
	for name, testCase := range map[string]struct {
		isReading, receivedSIGTERM bool
		expected                   time.Duration
	}{
		"slow client":               {expected: relayDuration},
		"slow client after SIGTERM": {receivedSIGTERM: true, expected: outputDrainTimeout},
		"idle output pipe":          {isReading: true, expected: outputDrainTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := &serverProcess{receivedSIGTERM: testCase.receivedSIGTERM}
				server.output.isReading.Store(testCase.isReading)
				outputDone := runInBackground(func() { time.Sleep(relayDuration) })
				startTime := time.Now()
				server.waitForOutput(outputDone)
				assert.Equal(t, testCase.expected, time.Since(startTime))
				<-outputDone
			})
		})
	}
}
