package store

import (
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// The index is split into shards, so that expiry drops whole tables and no merge is larger than one shard. It holds
// neither text nor positions: Search confirms each candidate in its payload.
const (
	maxShardEvents = 1 << 16
	// maxIndexedWordBytes truncates long words, such as encoded data.
	maxIndexedWordBytes = 24
)

func formatShardName(firstID int64) string { return "search_" + strconv.FormatInt(firstID, 10) }

// indexWriter adds the events of one transaction to the newest shard.
type indexWriter struct {
	*transaction
	shardID int64
	// documents are inserted last, because FTS5 writes a segment whenever another statement opens a savepoint.
	documents []indexDocument
	// text, folded and tokens are reused buffers.
	text, folded, tokens []byte
	// recentWords has the hashes of most words of the current document. FTS5 ignores repeated words, but slowly.
	recentWords [8192]uint64
}

type indexDocument struct {
	sequence int64
	tokens   string
}

// openIndexWriter starts a new shard at nextID if the newest is full or old.
func (t *transaction) openIndexWriter(nextID int64, now Time, limits Limits) *indexWriter {
	shardID := t.queryInt(`SELECT first_id FROM (SELECT * FROM search_shards ORDER BY first_id DESC LIMIT 1)
		WHERE first_id = ?1 OR (first_id > ?1 - ?2 AND payload_bytes < ?3 AND created_time > ?4)`,
		nextID, maxShardEvents, limits.getShardBytes(), now-limits.getShardAge())
	if shardID == 0 {
		shardID = nextID
		name := formatShardName(shardID)
		t.exec(`INSERT INTO search_shards VALUES (?, ?, 0)`, shardID, now)
		t.exec(`CREATE VIRTUAL TABLE ` + name + ` USING fts5(tokens, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'")`)
		// Fewer and wider merges than by default, which are most of the cost of indexing.
		t.exec(`INSERT INTO ` + name + `(` + name + `, rank) VALUES ('automerge', 16), ('crisismerge', 32), ('hashsize', 16777216)`)
	}
	return &indexWriter{transaction: t, shardID: shardID}
}

func (w *indexWriter) addRecord(r *parsedRecord) {
	w.text = appendSearchText(w.text[:0], r.Event, r.params)
	w.folded = appendFolded(w.folded[:0], w.text)
	text := string(w.folded)
	tokens := w.tokens[:0]
	seed := maphash.MakeSeed() // a new seed invalidates recentWords
	for start, end := findWord(text, 0); start < end; start, end = findWord(text, end) {
		word := truncateWord(text[start:end])
		hash := maphash.String(seed, word)
		if slot := &w.recentWords[hash%uint64(len(w.recentWords))]; *slot != hash {
			*slot = hash
			tokens = append(append(tokens, word...), ' ')
		}
	}
	r.visitFilterValues(func(name, value string) {
		if value != "" {
			tokens = append(appendFilterToken(tokens, name, value), ' ')
		}
	})
	w.tokens = tokens
	w.documents = append(w.documents, indexDocument{r.row.Sequence, string(tokens)})
}

func truncateWord(word string) string { return word[:min(len(word), maxIndexedWordBytes)] }

// visitFilterValues calls visit with each filter that matches r.
func (r *parsedRecord) visitFilterValues(visit func(name, value string)) {
	e := &r.row
	if e.IsToolCall() {
		visit("tool", e.Target)
	}
	visit("server", e.Server)
	visit("client", e.Client)
	visit("user", e.User)
	visit("type", strings.TrimPrefix(e.Type, event.MethodPrefix))
	visit("cause", e.Cause)
	visit("session", e.Session)
	if r.Event.SessionID != e.Session {
		visit("session", r.Event.SessionID)
	}
	if e.IsError {
		visit("status", "error")
	} else {
		visit("status", "ok")
	}
	if e.HasSecret {
		visit("has", "secret")
	}
	for _, fingerprints := range [...][]string{r.requestSecrets, r.resultSecrets} {
		for _, fingerprint := range fingerprints {
			visit("secret", fingerprint)
		}
	}
}

// appendFilterToken appends the token of a filter. It starts with "_", which no word contains.
func appendFilterToken(tokens []byte, name, value string) []byte {
	filter := appendFolded(make([]byte, 0, 64), []byte(name+":"+value))
	return strconv.AppendUint(append(tokens, '_'), xxhash.Sum64(filter), 36)
}

func (w *indexWriter) flush(payloadBytes int64) {
	w.exec(`UPDATE search_shards SET payload_bytes = payload_bytes + ? WHERE first_id = ?`, payloadBytes, w.shardID)
	insertQuery := `INSERT INTO ` + formatShardName(w.shardID) + `(rowid, tokens) VALUES (?, ?)`
	for _, document := range w.documents {
		w.exec(insertQuery, document.sequence, document.tokens)
	}
}

// listShards returns the first id of each shard, newest first.
func (t *transaction) listShards() (firstIDs []int64) {
	for scan := range t.query(`SELECT first_id FROM search_shards ORDER BY first_id DESC`) {
		var firstID int64
		scan(&firstID)
		firstIDs = append(firstIDs, firstID)
	}
	return firstIDs
}
