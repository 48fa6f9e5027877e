package redactprocessor

import (
	"net/url"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

const (
	// maxSessionIDDepth is the depth below parameters.extra of the deepest layout, http.req.headers.
	maxSessionIDDepth = 3
	maxSessionIDs     = 16
)

// nameEscapeBytes can hide the name of a session id from a search for "session".
var nameEscapeBytes = lex.NewSet(`\%`).AddRange(0x80, 0xff).Vectorize()

// listRawSessionIDs returns the transport's session ids in an event's parameters.extra, which would allow session
// hijacking. The SDKs record them as members, headers and, for HTTP+SSE, in the URL's query.
func (it logOrSpan) listRawSessionIDs() []string {
	if !it.isEventLog() {
		return nil
	}
	extra := rawjson.Value(it.log.Body().AsString()).Get("parameters", "extra")
	if !lex.ContainsFold(string(extra), "session") && !nameEscapeBytes.OccursIn(string(extra)) {
		return nil
	}
	// The proxy and mcptap record the digest in place of the id.
	finder := sessionIDFinder{digest: otelmap.GetText(it.getAttributes(), event.AttrMCPSessionID)}
	finder.visitObject(extra, 0)
	return finder.ids
}

type sessionIDFinder struct {
	digest string
	ids    []string
}

func (f *sessionIDFinder) visitObject(object rawjson.Value, depth int) {
	for key, value := range object.Members() {
		switch {
		case isSessionIDName(key):
			f.visitID(value)
		case key == "url" && value.Kind() == rawjson.String:
			f.visitURL(value.Str())
		case key != "_meta" && key != "meta" && depth < maxSessionIDDepth:
			f.visitObject(value, depth+1)
		}
	}
}

func (f *sessionIDFinder) visitID(value rawjson.Value) {
	if value.Kind() == rawjson.String || value.Kind() == rawjson.Number {
		f.addHeaderValue(value.Text())
	}
	for element := range value.Elements() {
		f.addHeaderValue(element.Str())
	}
}

func isSessionIDName(name string) bool {
	return strings.EqualFold(name, "sessionId") || strings.EqualFold(name, "session_id") || strings.EqualFold(name, mcpspec.HeaderSessionID)
}

func (f *sessionIDFinder) visitURL(address string) {
	_, rawQuery, hasQuery := strings.Cut(address, "?")
	if !hasQuery {
		return
	}
	query, _ := url.ParseQuery(rawQuery) // the valid parameters are returned with the error
	for name := range query {
		if isSessionIDName(name) {
			f.addHeaderValue(query.Get(name))
		}
	}
}

// addHeaderValue adds the ids in text. Some SDKs join the values of a repeated header with a comma and a space.
func (f *sessionIDFinder) addHeaderValue(text string) {
	for id := range strings.SplitSeq(text, ", ") {
		isNew := id != "" && id != f.digest && !slices.Contains(f.ids, id)
		if isNew && len(f.ids) < maxSessionIDs {
			f.ids = append(f.ids, id)
		}
	}
}
