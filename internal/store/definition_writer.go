package store

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

const (
	// maxDefinitionVersions is the number of versions that are kept of one definition.
	maxDefinitionVersions = 32
	// maxDefinitionBytes bounds the text of a version, and so its diff. Its fingerprint and tokens are of the whole.
	maxDefinitionBytes = 128 << 10
)

// listing is a document with definitions, and the period in which consecutive events carried it.
type listing struct {
	server              string
	document            rawjson.Value
	firstTime, lastTime Time
	lastEventID         int64
}

type listingSource struct{ server, eventType string }

// definitionWriter collects the listings of one transaction, so that a repeated listing is parsed once.
type definitionWriter struct {
	listings       []*listing
	latestBySource map[listingSource]*listing
}

func newDefinitionWriter() *definitionWriter {
	return &definitionWriter{latestBySource: map[listingSource]*listing{}}
}

func extractListing(e *event.Event) rawjson.Value {
	method := e.GetMethod()
	_, isListing := mcpspec.LookupListing(method)
	switch {
	case e.Type == event.TypeServerInfo:
		return e.EncodeBody()
	case isListing || method == mcpspec.MethodInitialize || method == mcpspec.MethodDiscover:
		return e.Response
	}
	return ""
}

func (w *definitionWriter) addRecord(r *parsedRecord) {
	document := extractListing(r.Event)
	if document == "" {
		return
	}
	source := listingSource{r.row.Server, r.row.Type}
	latest := w.latestBySource[source]
	if latest == nil || latest.document != document {
		latest = &listing{server: source.server, document: document, firstTime: r.row.Time}
		w.latestBySource[source] = latest
		w.listings = append(w.listings, latest)
	}
	latest.firstTime = min(latest.firstTime, r.row.Time)
	latest.lastTime = max(latest.lastTime, r.row.Time)
	latest.lastEventID = r.row.Sequence
}

func (w *definitionWriter) flush(t *transaction) {
	for _, l := range w.listings {
		for _, definition := range guard.ExtractDefinitions(l.document) {
			if definition.Kind == guard.Instructions {
				// The other members depend on whether a handshake or server info carried the definition.
				definition.JSON = new(rawjson.Builder).AddRaw("instructions", definition.JSON.Get("instructions")).Build()
			}
			t.writeDefinition(l, definition)
		}
	}
}

// versionRow is the part of a row of definition_rows that orders and identifies it.
type versionRow struct {
	rowID       int64
	firstTime   Time
	fingerprint string
}

func (t *transaction) writeDefinition(l *listing, definition guard.Definition) {
	name := limitText(definition.Name, maxNameBytes)
	compact := string(definition.JSON.Compact())
	// Nearly every listing repeats the latest version byte for byte.
	if t.exec(`UPDATE definition_rows SET last_time = max(last_time, ?), last_event_id = ? WHERE first_time <= ? AND json = ? AND id = (
		SELECT id FROM definition_rows WHERE kind = ? AND server = ? AND name = ? ORDER BY first_time DESC, id DESC LIMIT 1)`,
		int64(l.lastTime), l.lastEventID, int64(l.firstTime), compact, string(definition.Kind), l.server, name) == 1 {
		return
	}
	fingerprint := definition.ComputeFingerprint()
	versions := t.listVersionRows(definition.Kind, l.server, name)
	if i := findVersionToExtend(versions, fingerprint, l.firstTime); i >= 0 {
		t.exec(`UPDATE definition_rows SET first_time = min(first_time, ?), last_time = max(last_time, ?), last_event_id = ? WHERE id = ?`,
			l.firstTime, l.lastTime, l.lastEventID, versions[i].rowID)
		return
	}
	if len(versions) >= maxDefinitionVersions {
		t.exec(`DELETE FROM definition_rows WHERE id = ?`, versions[0].rowID)
	}
	t.exec(`INSERT INTO definition_rows VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, l.lastEventID, definition.Kind, l.server, name,
		l.firstTime, l.lastTime, fingerprint, event.EstimateTokens(len(compact)), string(truncate.JSON(rawjson.Value(compact), maxDefinitionBytes)))
}

// listVersionRows returns the versions of a definition, oldest first.
func (t *transaction) listVersionRows(kind guard.Kind, server, name string) (versions []versionRow) {
	for scan := range t.query(`SELECT id, first_time, fingerprint FROM definition_rows
		WHERE kind = ? AND server = ? AND name = ? ORDER BY first_time, id`, string(kind), server, name) {
		var version versionRow
		scan(&version.rowID, (*int64)(&version.firstTime), &version.fingerprint)
		versions = append(versions, version)
	}
	return versions
}

// findVersionToExtend returns the index of the version that a listing at listedTime continues, or -1 if it starts a
// new one. A return to an earlier definition is a new version, until the history is full.
func findVersionToExtend(versions []versionRow, fingerprint string, listedTime Time) int {
	next := slices.IndexFunc(versions, func(version versionRow) bool { return version.firstTime > listedTime })
	if next < 0 {
		next = len(versions)
	}
	for i := max(next-1, 0); i < min(next+1, len(versions)); i++ {
		if versions[i].fingerprint == fingerprint {
			return i
		}
	}
	if len(versions) < maxDefinitionVersions {
		return -1
	}
	return slices.IndexFunc(versions, func(version versionRow) bool { return version.fingerprint == fingerprint })
}
