package store

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestSearch(t *testing.T) {
	other := newFailedCall(3, "Disk full")
	other.ServerName = `My "other" server`
	other.ResourceName = "write_file"
	other.ActorID = "Zoë"
	other.Parameters = `{"arguments":{"limit":4711},"extra":{"headers":{"agent":"transportonly"}}}`
	s := createStore(t,
		newCall(1, "Red apples, green pears. See https://shop.example/a?b=1 at 100% "+strings.Repeat("x", 40)+"a"),
		newCall(2, `{"text":"green apples\nnear the Café, 東京都 🍐"}`), other)
	for query, expected := range map[string]string{
		"": "3 2 1", "APPLES": "2 1", "apples pears": "1", "apple": "", `"green apples"`: "2", `“green apples”`: "2", `"apples green"`: "1",
		"near": "2", "CAFE\u0301": "2", "東京": "2", "京東": "", "🍐": "2", "4711": "3", "limit:4711": "3", "transportonly": "",
		"https://shop.example/a?b=1": "1", "%": "1", "evt_2": "2", strings.Repeat("x", 40) + "a": "1", strings.Repeat("x", 40) + "b": "",
		"tool:read": "2 1", "Tool:WRITE_FILE": "3", "tool:write": "", "tool:read tool:write_file": "3 2 1", "tool:read status:error": "",
		"status:error disk": "3", "status:ok": "2 1", "user:zoë": "3", "session:ses_1 pears": "1", "type:mcp:tools/call type:x": "3 2 1",
		FormatFilter("server", other.ServerName): "3", FormatFilter("cause", "Disk full"): "3", `"status:error"`: "",
		// None of these is FTS5 or SQL syntax.
		"apples OR disk": "", "apples NOT pears": "", "NEAR(green apples)": "", "app*": "", "-pears": "1", "^red": "1", `"pears`: "1",
		"tokens:apples": "", "' OR 1=1 --": "", "_": "3", `""`: "3 2 1", "\x00": "", "\xff": "",
	} {
		assert.Equal(t, expected, strings.ReplaceAll(strings.Join(searchIDs(t, s, query), " "), "evt_", ""), "query %q", query)
	}
}

func TestSnippet(t *testing.T) {
	s := createStore(t, newCall(1, strings.Repeat("é", 100)+" Green-Pears fell"))
	result := requireResult(s.Search(t.Context(), SearchRequest{Query: requireResult(ParseQuery(`"green pears"`))(t), Range: AllTime, Limit: 1}))(t)
	assert.Equal(t, &Snippet{"…" + strings.Repeat("é", 44) + " ", "Green-Pears", " fell"}, result.Events[0].Snippet)
}

func TestInvalidQuery(t *testing.T) {
	for query, expected := range map[string]string{
		"status:failed":           `status: must be error or ok, got "failed"`,
		strings.Repeat("a ", 65):  "at most 64 words",
		strings.Repeat("a", 3000): "at most 2048 bytes",
	} {
		_, err := ParseQuery(query)
		assert.ErrorContains(t, err, expected)
	}
}

// TestSearchPagination uses several shards and blocks, and a phrase whose candidates exceed the budget of one request.
func TestSearchPagination(t *testing.T) {
	const eventCount = 1500
	var events []*event.Event
	for n := range eventCount {
		text := "beta alpha " + strings.Repeat(".", 6000)
		if n%700 == 3 {
			text = "alpha beta"
		}
		events = append(events, newCall(n, text))
	}
	s := acquireStore(t, t.TempDir())
	require.NoError(t, s.Write(t.Context(), newBatch(events...), Limits{MaxBytes: 32 << 20, MaxAge: time.Hour}))
	require.Greater(t, len(requireResult(read(t.Context(), s, (*transaction).listShards))(t)), 2)

	searchAllPages := func(text string, r Range) (ids []string, partialCount int64) {
		request := SearchRequest{Query: requireResult(ParseQuery(text))(t), Range: r, Limit: 100}
		for isFirst := true; isFirst || request.Before != 0; isFirst = false {
			result := requireResult(s.Search(t.Context(), request))(t)
			for _, match := range result.Events {
				ids = append(ids, match.ID)
			}
			partialCount += countIf(result.IsPartial)
			request.Before = result.NextBefore
		}
		return ids, partialCount
	}
	ids, partialCount := searchAllPages(`"alpha beta"`, AllTime)
	assert.Equal(t, []string{"evt_1403", "evt_703", "evt_3"}, ids)
	assert.Positive(t, partialCount)

	var expected []string
	for n := 899; n >= 250; n-- {
		expected = append(expected, fmt.Sprint("evt_", n))
	}
	for _, text := range []string{"", "alpha tool:read"} {
		ids, _ = searchAllPages(text, Range{NewTime(events[250].Time), NewTime(events[900].Time)})
		assert.Equal(t, expected, ids)
	}
}

// FuzzSearch checks that no query fails, and that any text is found by its own words and as a filter value.
func FuzzSearch(f *testing.F) {
	for _, seed := range []string{`a"b`, "x AND (y", "tool:", `tool:"a`, "İß ﬁ", "\u200b", "a\x00b", "日本語text", strings.Repeat("é", 13), "a" + strings.Repeat("é", 13), "“a”"} {
		f.Add(seed)
	}
	s := acquireStore(f, f.TempDir())
	eventCount := 0
	f.Fuzz(func(t *testing.T, text string) {
		query, err := ParseQuery(text)
		if err != nil {
			return
		}
		requireResult(s.Search(t.Context(), SearchRequest{Query: query, Range: AllTime, Limit: 1}))(t)
		text = strings.ToValidUTF8(text, "")
		if text == "" || len(text) > 60 || parseEscapedJSON(text) != "" {
			return
		}
		eventCount++
		e := newCall(eventCount, text)
		e.ServerName = text
		writeEvents(t, s, e)
		assert.Contains(t, searchIDs(t, s, FormatFilter("server", text)+` "`+strings.Join(splitWords(foldText(text)), " ")+`"`), e.ID)
	})
}
