package store

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// searchBudgetBytes bounds the work of one call of Search. A candidate costs candidateCostBytes and the size of its
	// payload, if that is read.
	searchBudgetBytes  = 3 << 20
	candidateCostBytes = 512

	snippetContextBytes = 90
)

// SearchRequest selects a page of the events in Range that match Query.
type SearchRequest struct {
	Query Query
	Range Range
	// Before, if not 0, restricts the search to events with a lower Sequence.
	Before int64
	Limit  int64
}

// SearchResult holds the most recently stored matches, ordered by time with the latest first.
type SearchResult struct {
	Events []Match `json:"events"`
	// NextBefore is the Before of the next page, or 0 if no event is left to examine.
	NextBefore int64 `json:"next_before,omitzero"`
	// IsPartial is true if the page ended because the work of one request is bounded, and not because it is full.
	IsPartial bool `json:"is_partial,omitzero"`
}

// Match is an event that a search found.
type Match struct {
	Event
	// Snippet is the text around the first word or phrase of the query, if it has one.
	Snippet *Snippet `json:"snippet,omitzero"`
}

// Snippet is matching text with its context.
type Snippet struct {
	Before string `json:"before"`
	Text   string `json:"text"`
	After  string `json:"after"`
}

// Search returns the page that request selects. A query that is the id of an event finds that event.
func (s *Store) Search(ctx context.Context, request SearchRequest) (SearchResult, error) {
	return read(ctx, s, func(t *transaction) SearchResult { return t.searchEvents(request) })
}

func (t *transaction) searchEvents(request SearchRequest) (result SearchResult) {
	query := request.Query
	candidates := t.iterateCandidates(request)
	sequenceWithID := t.queryInt(`SELECT id FROM event_rows WHERE event_id = ?`, query.text)
	if sequenceWithID != 0 && strings.HasPrefix(query.text, "evt_") {
		query = Query{}
		candidates = slices.Values([]int64{sequenceWithID})
	}
	remainingBytes := searchBudgetBytes
	for sequence := range candidates {
		isFull := int64(len(result.Events)) == request.Limit
		if isFull || remainingBytes <= 0 {
			result.NextBefore = sequence + 1
			result.IsPartial = !isFull
			break
		}
		remainingBytes -= candidateCostBytes
		for scan := range t.query(`SELECT p.json FROM event_rows e CROSS JOIN payloads p ON p.id = e.id
			WHERE e.id = ? AND e.time >= ? AND e.time < ?`, sequence, int64(request.Range.From), int64(request.Range.To)) {
			var payload string
			scan(&payload)
			remainingBytes -= len(payload)
			snippet, isMatch := query.matchPayload(payload)
			if !isMatch {
				continue
			}
			for _, e := range t.readEvents(`WHERE e.id = ?`, sequence) {
				e.Payload = validatePayload([]byte(payload))
				result.Events = append(result.Events, Match{e, snippet})
			}
		}
	}
	slices.SortStableFunc(result.Events, func(a, b Match) int { return cmp.Compare(b.Time, a.Time) })
	return result
}

// iterateCandidates yields, in descending order, the Sequence of each event that may match request.
func (t *transaction) iterateCandidates(request SearchRequest) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		expression := request.Query.buildMatchExpression()
		shardIDs := t.listShards()
		for _, span := range t.listIDSpans(request.Range, cmp.Or(request.Before, math.MaxInt64)) {
			for _, shardID := range shardIDs {
				firstID := max(span.firstID, shardID)
				if firstID > span.lastID {
					continue
				}
				rows := t.query(`SELECT id FROM event_rows WHERE id BETWEEN ? AND ? ORDER BY id DESC`, firstID, span.lastID)
				if expression != "" {
					rows = t.query(`SELECT rowid FROM `+formatShardName(shardID)+`(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC`,
						expression, firstID, span.lastID)
				}
				for scan := range rows {
					var sequence int64
					scan(&sequence)
					if !yield(sequence) {
						return
					}
				}
				span.lastID = firstID - 1
			}
		}
	}
}

// idSpan is the ids from firstID to lastID, inclusive.
type idSpan struct{ firstID, lastID int64 }

// listIDSpans returns, in descending order, spans that contain every event in r with an id below beforeID.
func (t *transaction) listIDSpans(r Range, beforeID int64) (spans []idSpan) {
	const maxSpans = 32
	for scan := range t.query(`SELECT first_id, min(last_id, ?1 - 1) FROM event_blocks
		WHERE first_id < ?1 AND max_time >= ?2 AND min_time < ?3 ORDER BY first_id DESC`, beforeID, r.From, r.To) {
		var block idSpan
		scan(&block.firstID, &block.lastID)
		isAdjacent := len(spans) > 0 && spans[len(spans)-1].firstID == block.lastID+1
		if isAdjacent || len(spans) == maxSpans {
			spans[len(spans)-1].firstID = block.firstID
		} else {
			spans = append(spans, block)
		}
	}
	return spans
}

// matchPayload reports whether payload has every phrase of q. The index has applied the filters.
func (q Query) matchPayload(payload string) (snippet *Snippet, isMatch bool) {
	if len(q.phrases) == 0 {
		return nil, true
	}
	e := event.Decode(rawjson.Value(payload))
	text := appendSearchText(make([]byte, 0, len(payload)), e, extractParams(e))
	folded := string(appendFolded(nil, text))
	if len(folded) != len(text) {
		text = []byte(folded) // the offsets do not apply to the original
	}
	for _, p := range q.phrases {
		start, end, ok := p.find(folded)
		if !ok {
			return nil, false
		}
		if snippet == nil {
			snippet = buildSnippet(string(text), start, end)
		}
	}
	return snippet, true
}

// buildSnippet returns text[start:end], with context from the same value.
func buildSnippet(text string, start, end int) *Snippet {
	before := text[strings.LastIndex(text[:start], valueSeparator)+1 : start]
	if len(before) > snippetContextBytes {
		before = "…" + before[len(before)-snippetContextBytes:]
	}
	after, _, _ := strings.Cut(text[end:], valueSeparator)
	if len(after) > snippetContextBytes {
		after = after[:snippetContextBytes] + "…"
	}
	return &Snippet{formatExcerpt(before), formatExcerpt(text[start:end]), formatExcerpt(after)}
}

func formatExcerpt(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, ""), valueSeparator, " ")
}
