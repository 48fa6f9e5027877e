package store

// maxEdgeEvents bounds the events that are read to count part of a minute.
const maxEdgeEvents = 3000

// Stats describes a group of tool calls.
type Stats struct {
	Calls  int64 `json:"calls"`
	Errors int64 `json:"errors"`
	// ErrorRate is between 0 and 1.
	ErrorRate float64 `json:"error_rate"`
	// P50MS and P95MS have two significant digits. They are nil if no call has a duration.
	P50MS        *float64 `json:"p50_ms"`
	P95MS        *float64 `json:"p95_ms"`
	InputTokens  int64    `json:"input_tokens"`
	OutputTokens int64    `json:"output_tokens"`
}

// GetTokens returns the sum of input and output tokens.
func (s Stats) GetTokens() int64 { return s.InputTokens + s.OutputTokens }

// computeStats accepts a nil c, for a group without calls.
func (c *counters) computeStats() Stats {
	if c == nil || c.calls == 0 {
		return Stats{}
	}
	return Stats{
		Calls: c.calls, Errors: c.errors, ErrorRate: float64(c.errors) / float64(c.calls),
		P50MS: c.durations.computePercentileMS(50), P95MS: c.durations.computePercentileMS(95),
		InputTokens: c.inputTokens, OutputTokens: c.outputTokens,
	}
}

// rollupVisitor receives the counters of one group in the period that starts at startTime.
type rollupVisitor func(startTime Time, key rollupKey, c *counters)

// rollupReader sums rollups over ranges. It caches the events at their edges, which several dimensions share.
type rollupReader struct {
	*transaction
	edgeEvents map[Time][]Event
}

func newRollupReader(t *transaction) *rollupReader { return &rollupReader{t, map[Time][]Event{}} }

// sumGroups returns the counters of each group of dimension d in r.
func (reader *rollupReader) sumGroups(d dimension, r Range) rollup {
	sum := rollup{}
	reader.visitRange(d, r, resolutions, func(_ Time, key rollupKey, c *counters) { sum.add(key, c) })
	return sum
}

// visitRange covers r with the longest periods that fit, and its edges with shorter ones.
func (reader *rollupReader) visitRange(d dimension, r Range, allowedResolutions []Time, visit rollupVisitor) {
	if r.From >= r.To {
		return
	}
	if len(allowedResolutions) == 0 {
		for start := r.From.roundDown(minute); start < r.To; start += minute {
			reader.visitPartialMinute(d, r.intersect(Range{start, start + minute}), visit)
		}
		return
	}
	resolution := allowedResolutions[0]
	aligned := Range{r.From.roundUp(resolution), r.To.roundDown(resolution)}
	if aligned.From >= aligned.To {
		reader.visitRange(d, r, allowedResolutions[1:], visit)
		return
	}
	reader.visitRange(d, Range{r.From, aligned.From}, allowedResolutions[1:], visit)
	reader.visitStored(d, resolution, aligned, visit)
	reader.visitRange(d, Range{aligned.To, r.To}, allowedResolutions[1:], visit)
}

func (reader *rollupReader) visitStored(d dimension, resolution Time, r Range, visit rollupVisitor) {
	for scan := range reader.query(`SELECT start_time, entries FROM rollups
		WHERE dimension = ? AND resolution = ? AND start_time >= ? AND start_time < ?`, d, resolution, r.From, r.To) {
		var startTime Time
		var encoded []byte
		scan(&startTime, &encoded)
		reader.failIfDamaged(decodeRollup(encoded, func(key rollupKey, c *counters) { visit(startTime, key, c) }))
	}
}

// visitPartialMinute counts the events of r, which lies within one minute. A minute with more than maxEdgeEvents
// events is counted whole, in the range that contains its end.
func (reader *rollupReader) visitPartialMinute(d dimension, r Range, visit rollupVisitor) {
	wholeMinute := Range{r.From.roundDown(minute), r.From.roundDown(minute) + minute}
	events, ok := reader.edgeEvents[wholeMinute.From]
	if !ok {
		events = reader.readEdgeEvents(wholeMinute)
		reader.edgeEvents[wholeMinute.From] = events
	}
	if events == nil && r.To == wholeMinute.To {
		reader.visitStored(d, minute, wholeMinute, visit)
	}
	for i := range events {
		key, c, ok := events[i].getContribution(d, 1)
		if ok && r.contains(events[i].Time) {
			visit(events[i].Time, key, &c)
		}
	}
}

// readEdgeEvents returns nil if the minute has no tool call or too many.
func (reader *rollupReader) readEdgeEvents(wholeMinute Range) (events []Event) {
	var callCount int64
	reader.visitStored(byNothing, minute, wholeMinute, func(_ Time, _ rollupKey, c *counters) { callCount = c.calls })
	if callCount == 0 || callCount > maxEdgeEvents {
		return nil
	}
	if reader.queryInt(`SELECT count(*) FROM event_blocks WHERE max_time >= ? AND min_time < ?`, wholeMinute.From, wholeMinute.To) > maxScannedBlocks {
		return nil
	}
	for scan := range reader.query(`SELECT `+countedColumns+` FROM event_blocks b CROSS JOIN event_rows e NOT INDEXED
		ON e.id BETWEEN b.first_id AND b.last_id
		WHERE b.max_time >= ?1 AND b.min_time < ?2 AND e.time >= ?1 AND e.time < ?2 AND e.type = ?3`,
		wholeMinute.From, wholeMinute.To, toolCallType) {
		var e Event
		scan(e.getCountedFields()...)
		events = append(events, e)
	}
	return events
}
