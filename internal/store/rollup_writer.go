package store

// resolutions are the periods of the stored rollups, longest first.
var resolutions = []Time{day, hour, minute}

var dimensions = []dimension{byNothing, byTool, byClient, byUser, byCause}

type rollupID struct {
	dimension             dimension
	resolution, startTime Time
}

// rollupWriter collects the changes of one transaction, so that each stored rollup is rewritten once.
type rollupWriter map[rollupID]rollup

// addEvent counts a tool call with a sign of 1, and removes it with -1. It ignores other events.
func (w rollupWriter) addEvent(e *Event, sign int64) {
	for _, d := range dimensions {
		key, c, ok := e.getContribution(d, sign)
		if !ok {
			continue
		}
		for _, resolution := range resolutions {
			id := rollupID{d, resolution, e.Time.roundDown(resolution)}
			if w[id] == nil {
				w[id] = rollup{}
			}
			w[id].add(key, &c)
		}
	}
}

// getContribution returns what e adds to dimension d, and false if it adds nothing.
func (e *Event) getContribution(d dimension, sign int64) (rollupKey, counters, bool) {
	if !e.IsToolCall() || e.IsDuplicate {
		return rollupKey{}, counters{}, false
	}
	c := counters{calls: sign, errors: sign * countIf(e.IsError), inputTokens: sign * e.InputTokens, outputTokens: sign * e.OutputTokens}
	if d == byCause {
		return rollupKey{e.Server, e.Target, e.Cause}, c, e.IsError
	}
	if e.DurationMS != nil {
		c.durations = histogram{{computeBinIndex(e.getDurationMicroseconds()), sign}}
	}
	switch d {
	case byTool:
		return rollupKey{server: e.Server, name: e.Target}, c, true
	case byClient:
		return rollupKey{name: e.Client}, c, true
	case byUser:
		return rollupKey{name: e.User}, c, true
	}
	return rollupKey{}, c, true
}

func countIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (w rollupWriter) flush(t *transaction) {
	for id, delta := range w {
		var rowID int64
		var stored []byte
		for scan := range t.query(`SELECT rowid, entries FROM rollups WHERE dimension = ? AND resolution = ? AND start_time = ?`,
			int64(id.dimension), int64(id.resolution), int64(id.startTime)) {
			scan(&rowID, &stored)
		}
		updated, err := applyDelta(stored, delta)
		t.failIfDamaged(err)
		switch {
		case len(updated) == 0:
			t.exec(`DELETE FROM rollups WHERE rowid = ?`, rowID)
		case rowID == 0:
			t.exec(`INSERT INTO rollups VALUES (?, ?, ?, ?)`, int64(id.dimension), int64(id.resolution), int64(id.startTime), updated)
		default:
			t.exec(`UPDATE rollups SET entries = ? WHERE rowid = ?`, updated, rowID)
		}
	}
}
