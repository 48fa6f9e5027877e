package delivery

import (
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// detectorFixture drives a poisonDetector with a simulated clock.
type detectorFixture struct {
	detector poisonDetector
	now      time.Time
}

type testRecord struct {
	history    attemptHistory
	queuedTime time.Time
}

func newDetectorFixture() *detectorFixture { return &detectorFixture{now: time.Unix(1e9, 0)} }

func (f *detectorFixture) advanceClock() time.Time {
	f.now = f.now.Add(time.Millisecond)
	return f.now
}

func (f *detectorFixture) queueRecords(count int) []*testRecord {
	records := make([]*testRecord, count)
	for index := range records {
		records[index] = &testRecord{queuedTime: f.advanceClock()}
	}
	return records
}

func (f *detectorFixture) deliverRecords(records []*testRecord) {
	for _, record := range records {
		f.detector.recordStart(&record.history, f.advanceClock())
		f.detector.recordSuccess(&record.history, f.advanceClock())
		f.detector.recordRemoval(&record.history)
	}
}

// failRecords fails each record once, and returns those that are not poison.
func (f *detectorFixture) failRecords(records []*testRecord, status int) (remaining []*testRecord) {
	for _, record := range records {
		f.detector.recordStart(&record.history, f.advanceClock())
		if f.detector.recordFailure(&record.history, failedAttempt{
			requestError: &requestError{status: status}, isRejection: status == http.StatusBadRequest,
			queuedTime: record.queuedTime, endTime: f.advanceClock(),
		}) {
			f.detector.recordRemoval(&record.history)
		} else {
			remaining = append(remaining, record)
		}
	}
	return remaining
}

// countAttempts fails records until all are poison, and delivers newCount new records after each round. It
// returns the number of rounds, or 0 if no record becomes poison.
func (f *detectorFixture) countAttempts(t *testing.T, records []*testRecord, status, newCount int) int {
	remaining := records
	for round := 1; round <= 100; round++ {
		remaining = f.failRecords(remaining, status)
		if len(remaining) == 0 {
			return round
		}
		f.deliverRecords(f.queueRecords(newCount))
		f.now = f.now.Add(time.Second)
	}
	require.Len(t, remaining, len(records))
	return 0
}

var testStatuses = []int{0, 400, 401, 403, 404, 408, 500, 503, 520}

func TestPoisonWithTraffic(t *testing.T) {
	for _, status := range testStatuses {
		for _, poisonCount := range []int{1, 500} {
			expected := minFailureCount
			if status == http.StatusBadRequest {
				expected = minRejectionCount
			}
			f := newDetectorFixture()
			assert.Equal(t, expected, f.countAttempts(t, f.queueRecords(poisonCount), status, 1), status)
		}
	}
	f := newDetectorFixture()
	assert.Zero(t, f.countAttempts(t, f.queueRecords(1), http.StatusTooManyRequests, 1))
}

func TestPoisonWithoutLaterTraffic(t *testing.T) {
	f := newDetectorFixture()
	batch := f.queueRecords(5)
	f.deliverRecords(batch[:4])
	assert.Equal(t, minRejectionCount, f.countAttempts(t, batch[4:], http.StatusBadRequest, 0))

	batch = f.queueRecords(20)
	poison := f.failRecords(batch[:3], http.StatusBadRequest)
	f.deliverRecords(batch[3:])
	assert.Equal(t, minRejectionCount-1, f.countAttempts(t, poison, http.StatusBadRequest, 0))
}

func TestPoisonDuringOutage(t *testing.T) {
	f := newDetectorFixture()
	batch := f.failRecords(f.queueRecords(20), http.StatusBadRequest)
	f.deliverRecords(batch[1:])
	assert.NotZero(t, f.countAttempts(t, batch[:1], http.StatusBadRequest, 0))
}

func TestOutageIsNotPoison(t *testing.T) {
	for _, status := range testStatuses {
		for _, count := range []int{1, 2, 300} {
			f := newDetectorFixture()
			f.deliverRecords(f.queueRecords(100))
			assert.Zero(t, f.countAttempts(t, f.queueRecords(count), status, 0), "outage after successes, status %d", status)
		}
		f := newDetectorFixture()
		backlog := f.queueRecords(1000)
		f.deliverRecords(backlog[:990])
		assert.Zero(t, f.countAttempts(t, backlog[990:], status, 0), "outage while a backlog drains, status %d", status)

		f = newDetectorFixture()
		backlog = f.failRecords(f.queueRecords(1000), status)
		f.deliverRecords(backlog[:990])
		assert.Zero(t, f.countAttempts(t, backlog[990:], status, 0), "second outage during the recovery, status %d", status)
	}
}

func TestRandomFailuresAreNotPoison(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, failurePercent := range []int{10, 40, 70} {
		for _, status := range []int{http.StatusBadRequest, http.StatusInternalServerError} {
			f := newDetectorFixture()
			records := f.queueRecords(20_000)
			for index := 0; index < len(records); index++ {
				record := records[index : index+1]
				if r.IntN(100) >= failurePercent {
					f.deliverRecords(record)
					continue
				}
				require.Len(t, f.failRecords(record, status), 1, "status %d in %d%% of requests", status, failurePercent)
				records = append(records, record...)
			}
			assert.Zero(t, f.detector.failingRecordCount)
		}
	}
}
