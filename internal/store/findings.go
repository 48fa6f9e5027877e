package store

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/textdiff"
)

const (
	maxListedFindings = 100
	maxMessageBytes   = 2048
)

// Finding is a report of the mcp_guard processor.
type Finding struct {
	ID   string `json:"id"`
	Time Time   `json:"time"`
	Rule string `json:"rule"`
	// Severity is "info", "warning" or "error".
	Severity string `json:"severity"`
	Server   string `json:"server"`
	// Kind is a guard.Kind, or "result".
	Kind string `json:"kind"`
	Name string `json:"name"`
	Path string `json:"path,omitempty"`
	// Fingerprint identifies the version of the definition.
	Fingerprint string `json:"fingerprint,omitempty"`
	Message     string `json:"message"`
	// SpanID is the Record.SpanID of the event at Time in which the rule fired. Only Write uses it.
	SpanID uint64 `json:"-"`

	// Sequence and Session locate that event, if it is stored. Write ignores them and Diff.
	Sequence int64  `json:"sequence,omitzero"`
	Session  string `json:"session,omitempty"`
	// Diff is the change that guard.DriftRule reported, if both versions are stored.
	Diff []textdiff.Hunk `json:"diff,omitempty"`
}

func (t *transaction) writeFinding(f *Finding) {
	var eventID, sessionID int64
	// Of several events without a span at one time, prefer that of the server at fault.
	for scan := range t.query(`SELECT e.id, coalesce(e.session, 0), e.server = ?4
		FROM (SELECT * FROM event_blocks WHERE ?1 BETWEEN min_time AND max_time ORDER BY first_id DESC LIMIT ?2) b
		CROSS JOIN event_rows e ON e.id BETWEEN b.first_id AND b.last_id WHERE e.time = ?1 AND e.span_id = ?3`,
		f.Time, maxScannedBlocks, int64(f.SpanID), f.Server) {
		var isSameServer bool
		scan(&eventID, &sessionID, &isSameServer)
		if f.SpanID != 0 || isSameServer {
			break
		}
	}
	severity, _ := guard.ParseSeverity(f.Severity) // an unknown severity is stored as the lowest
	limitName := func(name string) string { return limitText(name, maxNameBytes) }
	insertedCount := t.exec(`INSERT OR IGNORE INTO finding_rows
		VALUES (NULL, coalesce(?2, (SELECT next_event_id FROM counters)), ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)`,
		limitName(f.ID), nullIfZero(eventID), nullIfZero(sessionID), f.Time, max(severity, guard.Info), limitName(f.Rule), limitName(f.Server),
		limitName(f.Kind), limitName(f.Name), limitName(f.Path), limitName(f.Fingerprint), limitText(f.Message, maxMessageBytes))
	t.exec(`UPDATE session_rows SET finding_count = finding_count + ? WHERE id = ?`, insertedCount, sessionID)
}

// readFindings returns the findings that match clauses: SQL that follows "FROM finding_rows f".
func (t *transaction) readFindings(clauses string, args ...any) (findings []Finding) {
	for scan := range t.query(`SELECT f.finding_id, f.time, f.rule, f.severity, f.server, f.kind, f.name, f.path, f.fingerprint,
		f.message, coalesce(f.event, 0), coalesce((SELECT name FROM session_rows WHERE id = f.session), '')
		FROM finding_rows f `+clauses, args...) {
		var f Finding
		var severity guard.Severity
		scan(&f.ID, &f.Time, &f.Rule, &severity, &f.Server, &f.Kind, &f.Name, &f.Path, &f.Fingerprint, &f.Message, &f.Sequence, &f.Session)
		f.Severity = severity.String()
		if f.Rule == guard.DriftRule {
			f.Diff = t.diffChangedDefinition(&f)
		}
		findings = append(findings, f)
	}
	return findings
}

// diffChangedDefinition finds the reported version by its fingerprint, or by its time if redaction changed it.
func (t *transaction) diffChangedDefinition(f *Finding) []textdiff.Hunk {
	versions := t.listVersionRows(guard.Kind(f.Kind), f.Server, f.Name)
	if len(versions) < 2 {
		return nil
	}
	changes := versions[1:]
	indexByFingerprint := slices.IndexFunc(changes, func(version versionRow) bool { return version.fingerprint == f.Fingerprint })
	indexByTime := slices.IndexFunc(changes, func(version versionRow) bool { return version.firstTime == f.Time })
	i := cmp.Or(indexByFingerprint+1, indexByTime+1)
	if i == 0 {
		return nil
	}
	return diffDefinitions(t.readDefinitionJSON(versions[i-1].rowID), t.readDefinitionJSON(versions[i].rowID))
}

func (t *transaction) readDefinitionJSON(rowID int64) (definition jsontext.Value) {
	for scan := range t.query(`SELECT json FROM definition_rows WHERE id = ?`, rowID) {
		scan((*[]byte)(&definition))
	}
	return definition
}
