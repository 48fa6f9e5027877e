package observer

import (
	"strconv"

	"golang.org/x/time/rate"
)

// The rate limit on recorded notifications, for each connection and notification class.
const (
	notificationBurst      = 200
	notificationsPerSecond = 20
)

// The notification classes. Each has its own limit, so that debug logs cannot suppress error logs.
const (
	classOther = iota
	classInfoLog
	classSevereLog
	notificationClassCount
)

func classifyLogLevel(level string) int {
	switch level {
	case "debug", "info", "notice":
		return classInfoLog
	default:
		return classSevereLog
	}
}

// throttle rate-limits one class of notifications. The zero value is ready to use.
type throttle struct {
	// limiter is nil until the first notification.
	limiter *rate.Limiter
	// suppressedCount is the number of notifications suppressed since the last emitted one.
	suppressedCount int
	// lastSuppressed is the newest of those. flushThrottles emits it to report suppressedCount.
	lastSuppressed *call
}

// submitNotification emits or suppresses notification. A failure consumes a token but is never suppressed.
func (t *throttle) submitNotification(notification *call) {
	if t.limiter == nil {
		t.limiter = rate.NewLimiter(notificationsPerSecond, notificationBurst)
	}
	if notification.event.HasFailed() {
		t.limiter.ReserveN(notification.event.Time, 1)
	} else if !t.limiter.AllowN(notification.event.Time, 1) {
		t.suppressedCount++
		t.lastSuppressed = notification
		return
	}
	t.emitNotification(notification)
}

func (t *throttle) emitNotification(notification *call) {
	if t.suppressedCount > 0 {
		notification.setAttribute(attrSuppressedCount, strconv.Itoa(t.suppressedCount))
	}
	t.suppressedCount = 0
	t.lastSuppressed = nil
	notification.emitEvent()
}

func (c *Connection) flushThrottles() {
	for i := range c.throttles {
		throttle := &c.throttles[i]
		if throttle.lastSuppressed != nil {
			throttle.suppressedCount--
			throttle.emitNotification(throttle.lastSuppressed)
		}
	}
}
