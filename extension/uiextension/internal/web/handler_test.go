package web

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

var testToken = rand.Text()

var viewPaths = []string{
	"/", "/sessions", "/sessions/ses_1", "/events/1", "/tools", "/tool?server=files&name=read", "/security", "/search?q=pears", "/delivery",
	"/api/v1/overview", "/api/v1/sessions", "/api/v1/sessions/ses_1", "/api/v1/sessions/ses_1/export", "/api/v1/events?q=pears",
	"/api/v1/events/1", "/api/v1/tools", "/api/v1/tool?server=files&name=read", "/api/v1/security", "/api/v1/delivery",
}

const testCall = `{"id":"evt_1","event_type":"mcp:tools/call","timestamp":"2026-01-01T00:00:00Z","session_id":"ses_1","server_name":"files",
	"resource_name":"read","response":{"content":[{"type":"text","text":"pears"}]}}`

func newTestHandler(t *testing.T, directory string, events ...rawjson.Value) *Handler {
	eventStore, err := store.Acquire(directory)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, eventStore.Release()) })
	for _, encoded := range events {
		batch := store.Batch{Records: []store.Record{{Event: event.Decode(encoded)}}}
		require.NoError(t, eventStore.Write(t.Context(), batch, store.Limits{MaxBytes: 1 << 30, MaxAge: time.Hour}))
	}
	return NewHandler(eventStore, testToken, origin.Config{Section: "mcp_ui", AllowedHosts: []string{"ui.example"}})
}

// serveRequest sends a GET with headers, which alternate names and values.
func serveRequest(h *Handler, target string, headers ...string) *httptest.ResponseRecorder {
	if strings.HasPrefix(target, "/") {
		target = "http://localhost:4322" + target
	}
	r := httptest.NewRequest(http.MethodGet, target, nil)
	for header := range slices.Chunk(headers, 2) {
		r.Header.Set(header[0], header[1])
	}
	response := httptest.NewRecorder()
	h.ServeHTTP(response, r)
	return response
}

func serveWithToken(h *Handler, target string) *httptest.ResponseRecorder {
	return serveRequest(h, target, "Authorization", "Bearer "+testToken)
}

func TestEveryViewNeedsToken(t *testing.T) {
	h := newTestHandler(t, t.TempDir(), testCall)
	for _, path := range viewPaths {
		for _, authorization := range []string{"", "Bearer ", "Bearer x" + testToken, testToken} {
			response := serveRequest(h, path, "Authorization", authorization)
			assert.Equal(t, http.StatusUnauthorized, response.Code, path)
			assert.NotContains(t, response.Body.String(), "pears")
		}
		response := serveWithToken(h, path)
		assert.Equal(t, http.StatusOK, response.Code, "%s: %s", path, response.Body)
		assert.Contains(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
	}
}

func TestLoginCookie(t *testing.T) {
	h := newTestHandler(t, t.TempDir(), testCall)
	assert.Empty(t, serveRequest(h, "/?token=wrong").Header().Get("Set-Cookie"))
	login := serveRequest(h, "/sessions?range=1h&token="+testToken)
	require.Equal(t, http.StatusOK, login.Code)
	setCookie := login.Header().Get("Set-Cookie")
	assert.Contains(t, setCookie, "HttpOnly; SameSite=Strict")
	assert.NotContains(t, setCookie+login.Body.String(), testToken)
	cookie, _, _ := strings.Cut(setCookie, ";")
	assert.Equal(t, http.StatusOK, serveRequest(h, "/tools", "Cookie", cookie).Code)
	assert.Equal(t, http.StatusUnauthorized, serveRequest(h, "/tools", "Cookie", cookie+"0").Code)
}

func TestHostAndOrigin(t *testing.T) {
	h := newTestHandler(t, t.TempDir())
	refused := serveWithToken(h, "http://other.example/")
	assert.Equal(t, http.StatusForbidden, refused.Code)
	assert.Contains(t, refused.Body.String(), "mcp_ui::allowed_hosts")
	assert.Equal(t, http.StatusForbidden, serveRequest(h, "/?token="+testToken, "Origin", "https://other.example").Code)
	for _, host := range []string{"ui.example", "ui.example:4322", "192.0.2.7:4322", "localhost:4322"} {
		assert.Equal(t, http.StatusOK, serveRequest(h, "http://"+host+"/static/app.js", "Origin", "http://"+host).Code, host)
	}
}

func TestInvalidRequests(t *testing.T) {
	h := newTestHandler(t, t.TempDir(), testCall)
	for target, expected := range map[string]string{
		"/api/v1/events?limit=0":                              "400 limit must be an integer between 1 and 1000",
		"/api/v1/events?q=status:bad":                         "400 status: must be error or ok",
		"/search?q=status:bad":                                "200 status: must be error or ok",
		"/?range=soon":                                        "400 a duration such as 15m",
		"/api/v1/tools?from=yesterday":                        "400 from must be a time such as",
		"/api/v1/tools?from=2026-02-01&to=2026-01-01":         "400 from must not be after to",
		"/tools?sort=name":                                    "400 sort must be calls",
		"/api/v1/sessions/absent/export":                      "404 no such session",
		"/sessions/absent":                                    "404 no such session",
		"/events/x":                                           "404 no such event",
		"/api/v1/absent":                                      "404 no such page",
		"/sessions/ses_1?from=2030-01-01":                     "200 no event in this time range",
		"/?from=0001-01-01&to=9999-12-31":                     "200 files.read",
		"/?from=2026-01-01T00:00:00Z&to=2026-01-01T00:00:00Z": "200 No tool calls in this time range",
	} {
		response := serveWithToken(h, target)
		status, text, _ := strings.Cut(expected, " ")
		assert.Equal(t, status, strconv.Itoa(response.Code), target)
		assert.Contains(t, response.Body.String(), text, target)
	}
}

func TestParseRange(t *testing.T) {
	noon := store.NewTime(time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC))
	localNoon := store.NewTime(time.Date(2026, 1, 2, 12, 0, 0, 0, time.Local))
	for text, expected := range map[string]store.Time{
		"2026-01-02T12:00:00Z": noon, "2026-01-02T13:00:00%2B01:00": noon, "2026-01-02T13:00:00+01:00": noon, "2026-01-02 12:00:00Z": noon,
		"2026-01-02T12:00": localNoon, "2026-01-02 12:00": localNoon,
	} {
		query, err := url.ParseQuery("from=" + text)
		require.NoError(t, err)
		r, err := parseRange(query)
		require.NoError(t, err, text)
		assert.Equal(t, store.Range{From: expected, To: store.AllTime.To}, r, text)
	}
	r, err := parseRange(url.Values{"range": {"7d"}})
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(-7*24*time.Hour), r.From.AsTime(), time.Hour)
}

func TestUnusualEventsRender(t *testing.T) {
	deep := rawjson.Value(strings.Repeat("[", 990) + strings.Repeat("]", 990))
	large := rawjson.Quote(strings.Repeat("é<", 1<<20))
	for name, members := range map[string]rawjson.Value{
		"wrong types": `"parameters":7,"response":{"content":[1,{"type":"text","text":{}}]},"error":[],"is_error":true,"duration":-1`,
		"duplicates":  `"response":{"a":1,"a":"\ud800` + "\xff" + `"},"duration":1e300,"output_tokens":9223372036854775807`,
		"deep":        `"response":` + deep,
		"large":       `"user_intent":` + large + `,"response":{"content":[{"type":"text","text":` + large + `}]}`,
	} {
		h := newTestHandler(t, t.TempDir(), "{"+members+","+rawjson.Value(testCall[1:]))
		for _, path := range append([]string{"/api/v1/events", "/search"}, viewPaths...) {
			response := serveWithToken(h, path)
			assert.Equal(t, http.StatusOK, response.Code, "%s: %s", name, path)
			if !strings.HasPrefix(path, "/api/") {
				assert.Less(t, response.Body.Len(), 4<<20, "%s: %s", name, path)
			}
		}
	}
}

func TestDeliveryPageWithoutStore(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(directory, nil, 0o600))
	h := newTestHandler(t, directory)
	defer deliverystatus.Register(func() []deliverystatus.Destination {
		return []deliverystatus.Destination{{
			Name: "logs/backend", BacklogItems: 1234, LastError: "HTTP 503 <b>", LastErrorTime: time.Now(), DeadLetterItems: 2, DeadLetterPath: "dead.jsonl",
		}}
	})()
	assert.Equal(t, http.StatusServiceUnavailable, serveWithToken(h, "/").Code)
	assert.Regexp(t, `(?s)logs/backend.*failing.*1,234.*HTTP 503 &lt;b&gt;.*dead\.jsonl.*not a directory`, serveWithToken(h, "/delivery").Body.String())
}
