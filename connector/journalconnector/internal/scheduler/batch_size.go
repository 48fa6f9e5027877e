package scheduler

// batchSize bisects a failing batch, and keeps batches below a destination's size limit.
type batchSize struct {
	limitBytes, maxBytes int
	// successCount is the number of successes since the last failure.
	successCount int
}

func (b *batchSize) recordFailure(sentBytes int) {
	b.limitBytes = max(min(b.maxBytes, sentBytes)/2, 1)
	b.successCount = 0
}

func (b *batchSize) recordSuccess() {
	b.successCount++
	if b.successCount >= growthThreshold {
		b.limitBytes = min(2*b.limitBytes, b.maxBytes)
	}
}

func (b *batchSize) reset() { b.limitBytes = b.maxBytes }
