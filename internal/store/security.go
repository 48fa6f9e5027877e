package store

import "context"

// DecisionType is the type of the event that records an enforcement decision.
const DecisionType = "mcp_guard:decision"

// Security is a page of the findings and credentials of a range.
type Security struct {
	// Findings are ordered by severity, then latest first.
	Findings []Finding `json:"findings"`
	// Credentials that reached several servers come first, then those with several steps.
	Credentials []Credential `json:"credentials"`
	// Decisions are the latest enforcement decisions. Only the first page has them.
	Decisions []Match `json:"decisions"`
	// NextOffset is the offset of the next page, or 0 if both lists end on this one.
	NextOffset int64 `json:"next_offset,omitzero"`
}

// GetSecurity returns at most limit findings and credentials, after skipping offset of each.
func (s *Store) GetSecurity(ctx context.Context, r Range, offset, limit int64) (Security, error) {
	return read(ctx, s, func(t *transaction) (security Security) {
		findings := t.readFindings(`INDEXED BY finding_rows_by_severity WHERE f.severity IN (1, 2, 3) AND f.time >= ? AND f.time < ?
			ORDER BY f.severity DESC, f.time DESC LIMIT ? OFFSET ?`, r.From, r.To, limit+1, offset)
		credentials := t.readCredentials(`INDEXED BY credential_rows_by_priority WHERE priority IN (0, 1, 2) AND last_time >= ? AND first_time < ?
			ORDER BY priority DESC, last_time DESC LIMIT ? OFFSET ?`, r.From, r.To, limit+1, offset)
		if int64(max(len(findings), len(credentials))) > limit {
			security.NextOffset = offset + limit
		}
		security.Findings = keepFirst(findings, int(limit))
		security.Credentials = keepFirst(credentials, int(limit))
		if offset == 0 {
			security.Decisions = t.searchByFilter("type", DecisionType, r, limit)
		}
		return security
	})
}

func keepFirst[Item any](items []Item, count int) []Item { return items[:min(len(items), count)] }

func (t *transaction) searchByFilter(name, value string, r Range, limit int64) []Match {
	query := Query{filterValues: map[string][]string{name: {value}}}
	return t.searchEvents(SearchRequest{Query: query, Range: r, Limit: limit}).Events
}
