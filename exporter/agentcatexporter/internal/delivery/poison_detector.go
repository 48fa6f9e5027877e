package delivery

import (
	"net/http"
	"time"
)

const (
	// A record must fail this many times with no recovery in between before it can be poison.
	minRejectionCount = 3
	minFailureCount   = 6
	// minFlakyFailureCount replaces both for flakyPeriod after a recovery. If requests fail at random, some
	// record of a large backlog is likely to fail several times in a row.
	minFlakyFailureCount = 25
	flakyPeriod          = 30 * time.Second

	// minContrastCount is the number of failures that must each follow a success of another record.
	minContrastCount = 2
	// minSuccessesPerFailingRecord is the ratio at which the failing records are a small minority.
	minSuccessesPerFailingRecord = 4
)

// poisonDetector distinguishes a poison record, which fails because of its content, from an outage. No status
// proves either: a misconfigured gateway may respond 400 to everything. The evidence is that other records
// succeed, so each API operation has its own detector.
//
// A recovery is the success of a record that has failed before. It shows that failures had another cause than
// content, and resets the evidence against all failing records.
type poisonDetector struct {
	successCount int64
	// lastSuccessStartTime is the latest start time of a successful request, and lastSuccessEndTime the latest end time.
	lastSuccessStartTime time.Time
	lastSuccessEndTime   time.Time
	wasLastResultSuccess bool
	// newFailureCount counts the failed first attempts that started after lastSuccessEndTime.
	newFailureCount int
	// failingRecordCount is the number of queued records that have failed.
	failingRecordCount int64

	lastRecoveryTime time.Time
	// lastRecoveryNumber is successCount at the last recovery.
	lastRecoveryNumber int64
}

// attemptHistory is the state of one record in a poisonDetector.
type attemptHistory struct {
	failureCount int
	// startTime is the start of the latest attempt, and lastFailureTime the end of the latest failed one.
	startTime       time.Time
	lastFailureTime time.Time
	// isolatedFailureCount counts the failures that directly followed a success. A recovery does not reset it.
	// If requests fail independently at any rate, it reaches n with a probability of at most 2^-n.
	isolatedFailureCount int
	evidence             evidence
}

// evidence accumulates from a record's first attempt or the last recovery, whichever is later.
type evidence struct {
	// initialSuccessCount is the detector's successCount at that time.
	initialSuccessCount int64
	failureCount        int
	// contrastCount counts the failures for which another record succeeded since the previous failure, and no new
	// record has failed since.
	contrastCount int
}

func (d *poisonDetector) recordStart(history *attemptHistory, now time.Time) {
	history.startTime = now
	if history.failureCount == 0 {
		history.evidence.initialSuccessCount = d.successCount
	}
}

func (d *poisonDetector) recordSuccess(history *attemptHistory, now time.Time) {
	d.successCount++
	d.wasLastResultSuccess = true
	d.newFailureCount = 0
	d.lastSuccessEndTime = now
	if history.startTime.After(d.lastSuccessStartTime) {
		d.lastSuccessStartTime = history.startTime
	}
	if history.failureCount > 0 {
		d.lastRecoveryTime = now
		d.lastRecoveryNumber = d.successCount
	}
}

// recordRemoval must be called when a record leaves the queue.
func (d *poisonDetector) recordRemoval(history *attemptHistory) {
	if history.failureCount > 0 {
		d.failingRecordCount--
	}
}

// failedAttempt is the input of recordFailure.
type failedAttempt struct {
	*requestError
	// isRejection is true for a status in reject_statuses.
	isRejection bool
	// queuedTime is when the record was queued, and endTime when the attempt ended.
	queuedTime time.Time
	endTime    time.Time
}

// recordFailure reports whether the record is poison.
func (d *poisonDetector) recordFailure(history *attemptHistory, attempt failedAttempt) (isPoison bool) {
	if d.lastRecoveryNumber > history.evidence.initialSuccessCount {
		history.evidence = evidence{initialSuccessCount: d.lastRecoveryNumber}
	}
	if !attempt.isRateLimit() {
		d.collectEvidence(history)
	}
	if history.failureCount == 0 {
		d.failingRecordCount++
		if history.startTime.After(d.lastSuccessEndTime) {
			d.newFailureCount++
		}
	}
	history.failureCount++
	history.lastFailureTime = attempt.endTime
	d.wasLastResultSuccess = false

	switch {
	case attempt.isRateLimit():
		return false
	case history.isolatedFailureCount >= minFlakyFailureCount:
		return true
	case history.evidence.failureCount < d.getRequiredFailureCount(attempt) || d.isOutageLikely():
		return false
	}
	return history.evidence.contrastCount >= minContrastCount || d.isException(history, attempt)
}

func (d *poisonDetector) collectEvidence(history *attemptHistory) {
	history.evidence.failureCount++
	if d.wasLastResultSuccess {
		history.isolatedFailureCount++
	}
	hasSuccessSinceLastFailure := history.failureCount > 0 && d.lastSuccessStartTime.After(history.lastFailureTime)
	if hasSuccessSinceLastFailure && d.newFailureCount == 0 {
		history.evidence.contrastCount++
	}
}

func (d *poisonDetector) getRequiredFailureCount(attempt failedAttempt) int {
	switch {
	case attempt.endTime.Sub(d.lastRecoveryTime) < flakyPeriod:
		return minFlakyFailureCount
	case attempt.isRejection:
		return minRejectionCount
	}
	return minFailureCount
}

// isOutageLikely reports whether several new records have failed since the last success.
func (d *poisonDetector) isOutageLikely() bool { return d.newFailureCount > 1 }

// isException reports whether the API responded to the record with an error while it accepted most records of
// the same period. It decides when no further traffic arrives to compare with.
func (d *poisonDetector) isException(history *attemptHistory, attempt failedAttempt) bool {
	if !attempt.isRejection && attempt.status != http.StatusInternalServerError {
		return false
	}
	if d.failingRecordCount == 1 {
		return d.lastSuccessStartTime.After(attempt.queuedTime)
	}
	return d.successCount-history.evidence.initialSuccessCount >= minSuccessesPerFailingRecord*d.failingRecordCount
}
