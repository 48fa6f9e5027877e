package store

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/textdiff"
)

const maxListedToolRequests = 50

// Tools describes every tool that was called in a range, or listed before its end.
type Tools struct {
	// Tools are ordered by their number of calls.
	Tools []Tool `json:"tools"`
	// Failures are the most frequent causes.
	Failures []Failure `json:"failures"`
	// Requests are the latest calls of get_more_tools.
	Requests []ToolRequest `json:"requests"`
}

// Tool is the statistics and the latest definition of a tool.
type Tool struct {
	Group
	// DefinitionTokens estimates what the definition adds to a model's context. It is 0 if no listing was recorded.
	DefinitionTokens int64 `json:"definition_tokens"`
	VersionCount     int64 `json:"version_count"`
	LastListedTime   Time  `json:"last_listed_time,omitzero"`
}

// Failure counts the failed calls of a tool that have one Event.Cause.
type Failure struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
	Cause  string `json:"cause"`
	Count  int64  `json:"count"`
}

// ToolRequest is a capability that an agent asked a server for.
type ToolRequest struct {
	Time     Time   `json:"time"`
	Sequence int64  `json:"sequence"`
	Server   string `json:"server"`
	Text     string `json:"text"`
}

// ListTools returns the Tools of r.
func (s *Store) ListTools(ctx context.Context, r Range) (Tools, error) {
	return read(ctx, s, func(t *transaction) (tools Tools) {
		reader := newRollupReader(t)
		calls := reader.sumGroups(byTool, r)
		// With max(), SQLite takes token_count from the row that has the maximum.
		for scan := range t.query(`SELECT server, name, max(last_time), token_count, count(*) FROM definition_rows
			WHERE kind = ? AND first_time < ? GROUP BY server, name`, guard.Tool, r.To) {
			var tool Tool
			scan(&tool.Server, &tool.Name, &tool.LastListedTime, &tool.DefinitionTokens, &tool.VersionCount)
			key := rollupKey{server: tool.Server, name: tool.Name}
			tool.Stats = calls[key].computeStats()
			delete(calls, key)
			tools.Tools = append(tools.Tools, tool)
		}
		for key, c := range calls {
			tools.Tools = append(tools.Tools, Tool{Group: Group{key.server, key.name, c.computeStats()}})
		}
		slices.SortFunc(tools.Tools, func(a, b Tool) int { return compareGroups(a.Group, b.Group) })
		tools.Failures = reader.listFailures(r, func(rollupKey) bool { return true })
		for _, match := range t.searchByFilter("tool", event.MoreToolsName, r, maxListedToolRequests) {
			e := match.DecodePayload()
			text := cmp.Or(e.UserIntent, ExtractArguments(e).Get("context").Text(), match.Summary)
			tools.Requests = append(tools.Requests, ToolRequest{match.Time, match.Sequence, match.Server, limitText(text, maxMessageBytes)})
		}
		return tools
	})
}

func (reader *rollupReader) listFailures(r Range, isSelected func(rollupKey) bool) (failures []Failure) {
	for key, c := range reader.sumGroups(byCause, r) {
		if isSelected(key) {
			failures = append(failures, Failure{key.server, key.name, key.cause, c.calls})
		}
	}
	slices.SortFunc(failures, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Cause, b.Cause))
	})
	return keepFirst(failures, maxListedGroups)
}

// ToolDetail is the history of one tool.
type ToolDetail struct {
	Group
	// Versions are ordered with the latest first.
	Versions []ToolVersion `json:"versions"`
	Failures []Failure     `json:"failures"`
	Findings []Finding     `json:"findings"`
}

// ToolVersion is one definition of a tool.
type ToolVersion struct {
	// Number is 1 for the oldest version that is stored.
	Number           int            `json:"number"`
	Fingerprint      string         `json:"fingerprint"`
	FirstTime        Time           `json:"first_time"`
	LastTime         Time           `json:"last_time"`
	DefinitionTokens int64          `json:"definition_tokens"`
	Definition       jsontext.Value `json:"definition"`
	// Diff is the change from the previous version.
	Diff []textdiff.Hunk `json:"diff,omitempty"`
	// Stats describes the calls in the range from FirstTime until the next version. The oldest version also gets all
	// earlier calls.
	Stats Stats `json:"stats"`
}

// GetTool returns nil for a tool that was never listed or called.
func (s *Store) GetTool(ctx context.Context, server, name string, r Range) (*ToolDetail, error) {
	return read(ctx, s, func(t *transaction) *ToolDetail {
		reader := newRollupReader(t)
		isThisTool := func(key rollupKey) bool { return key.server == server && key.name == name }
		sumCalls := func(period Range) (sum counters) {
			reader.visitRange(byTool, period, resolutions, func(_ Time, key rollupKey, c *counters) {
				if isThisTool(key) {
					sum.add(c)
				}
			})
			return sum
		}
		versions := t.readToolVersions(server, name)
		if len(versions) == 0 && sumCalls(AllTime).calls == 0 {
			return nil
		}
		for i := range versions {
			period := AllTime
			if i > 0 {
				period.From = versions[i].FirstTime
				versions[i].Diff = diffDefinitions(versions[i-1].Definition, versions[i].Definition)
			}
			if i+1 < len(versions) {
				period.To = versions[i+1].FirstTime
			}
			versions[i].Stats = new(sumCalls(period.intersect(r))).computeStats()
		}
		slices.Reverse(versions)
		return &ToolDetail{
			Group:    Group{server, name, new(sumCalls(r)).computeStats()},
			Versions: versions,
			Failures: reader.listFailures(r, isThisTool),
			Findings: t.readFindings(`WHERE f.server = ? AND f.name = ? AND f.kind IN ('tool', 'result') AND f.time >= ? AND f.time < ?
				ORDER BY f.id DESC LIMIT ?`, server, name, r.From, r.To, maxListedFindings),
		}
	})
}

func (t *transaction) readToolVersions(server, name string) (versions []ToolVersion) {
	for scan := range t.query(`SELECT fingerprint, first_time, last_time, token_count, json FROM definition_rows
		WHERE kind = ? AND server = ? AND name = ? ORDER BY first_time, id`, guard.Tool, server, name) {
		version := ToolVersion{Number: len(versions) + 1}
		scan(&version.Fingerprint, &version.FirstTime, &version.LastTime, &version.DefinitionTokens, (*[]byte)(&version.Definition))
		versions = append(versions, version)
	}
	return versions
}
