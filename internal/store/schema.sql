-- Version 1. Times are Unix microseconds. The views are documented in docs/ui.md; the tables are private.

CREATE TABLE counters (next_event_id INTEGER NOT NULL);
INSERT INTO counters VALUES (1);

-- id is the order of arrival. Payloads are in a table of their own, so that scans of this one stay short.
CREATE TABLE event_rows (
  id INTEGER PRIMARY KEY,
  event_id TEXT NOT NULL,
  project TEXT NOT NULL,
  parent_event_id TEXT,
  span_id INTEGER NOT NULL,
  session INTEGER,
  received_time INTEGER NOT NULL,
  time INTEGER NOT NULL,
  duration INTEGER,
  type TEXT NOT NULL,
  server TEXT NOT NULL,
  target TEXT NOT NULL,
  client TEXT NOT NULL,
  user TEXT NOT NULL,
  is_error INTEGER NOT NULL,
  has_secret INTEGER NOT NULL,
  is_duplicate INTEGER NOT NULL,
  input_tokens INTEGER NOT NULL,
  output_tokens INTEGER NOT NULL,
  cause TEXT NOT NULL,
  summary TEXT NOT NULL
);
CREATE UNIQUE INDEX event_rows_by_event_id ON event_rows (event_id, project);
CREATE INDEX event_rows_by_parent ON event_rows (parent_event_id) WHERE parent_event_id IS NOT NULL;
CREATE INDEX event_rows_by_session ON event_rows (session, time);

CREATE TABLE payloads (id INTEGER PRIMARY KEY, json TEXT NOT NULL);

-- The range of times in each run of consecutive ids. It replaces an index on event_rows.time.
CREATE TABLE event_blocks (
  first_id INTEGER PRIMARY KEY,
  last_id INTEGER NOT NULL,
  min_time INTEGER NOT NULL,
  max_time INTEGER NOT NULL
);

-- Each row names an FTS5 table, search_<first_id>, which indexes the events up to the next shard.
CREATE TABLE search_shards (first_id INTEGER PRIMARY KEY, created_time INTEGER NOT NULL, payload_bytes INTEGER NOT NULL);

CREATE TABLE rollups (
  dimension INTEGER NOT NULL,
  resolution INTEGER NOT NULL,
  start_time INTEGER NOT NULL,
  entries BLOB NOT NULL,
  UNIQUE (dimension, resolution, start_time)
);

CREATE TABLE session_rows (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  caller TEXT,
  start_time INTEGER NOT NULL,
  end_time INTEGER NOT NULL,
  client TEXT NOT NULL,
  user TEXT NOT NULL,
  intent TEXT NOT NULL,
  servers TEXT NOT NULL,
  event_count INTEGER NOT NULL,
  call_count INTEGER NOT NULL,
  error_count INTEGER NOT NULL,
  secret_count INTEGER NOT NULL,
  token_count INTEGER NOT NULL,
  finding_count INTEGER NOT NULL DEFAULT 0,
  priority INTEGER AS (4 * (finding_count > 0) + 2 * (secret_count > 0) + (error_count > 0))
);
CREATE INDEX session_rows_by_priority ON session_rows (priority, end_time, start_time);
CREATE INDEX session_rows_by_time ON session_rows (end_time, start_time);
CREATE INDEX session_rows_by_caller ON session_rows (caller, end_time) WHERE caller IS NOT NULL;

-- In the next three tables, a row expires when the event with the id last_event_id does.
CREATE TABLE definition_rows (
  id INTEGER PRIMARY KEY,
  last_event_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  server TEXT NOT NULL,
  name TEXT NOT NULL,
  first_time INTEGER NOT NULL,
  last_time INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  token_count INTEGER NOT NULL,
  json TEXT NOT NULL
);
CREATE INDEX definition_rows_by_name ON definition_rows (kind, server, name, first_time);

CREATE TABLE finding_rows (
  id INTEGER PRIMARY KEY,
  last_event_id INTEGER NOT NULL,
  finding_id TEXT NOT NULL UNIQUE,
  event INTEGER,
  session INTEGER,
  time INTEGER NOT NULL,
  severity INTEGER NOT NULL,
  rule TEXT NOT NULL,
  server TEXT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  path TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  message TEXT NOT NULL
);
CREATE INDEX finding_rows_by_event ON finding_rows (event);
CREATE INDEX finding_rows_by_severity ON finding_rows (severity, time);

CREATE TABLE credential_rows (
  fingerprint TEXT NOT NULL UNIQUE,
  last_event_id INTEGER NOT NULL,
  priority INTEGER NOT NULL,
  first_time INTEGER NOT NULL,
  last_time INTEGER NOT NULL,
  rule TEXT NOT NULL,
  steps TEXT NOT NULL
);
CREATE INDEX credential_rows_by_priority ON credential_rows (priority, last_time, first_time);

CREATE VIEW events AS
SELECT e.id AS sequence, e.event_id AS id, strftime('%Y-%m-%dT%H:%M:%fZ', e.time / 1e6, 'unixepoch') AS time,
  s.name AS session, e.project, e.type, e.server, e.target, e.client, e.user, e.duration / 1e3 AS duration_ms,
  e.is_error, e.is_duplicate, e.cause, e.input_tokens, e.output_tokens, p.json AS event
FROM event_rows e LEFT JOIN payloads p ON p.id = e.id LEFT JOIN session_rows s ON s.id = e.session;

CREATE VIEW tool_calls AS
SELECT sequence, id, time, session, server, target AS tool, client, user, duration_ms, is_error, cause, input_tokens,
  output_tokens, event ->> '$.user_intent' AS intent,
  coalesce(event -> '$.parameters.request.params.arguments', event -> '$.parameters.arguments') AS arguments,
  event -> '$.response' AS result
FROM events WHERE type = 'mcp:tools/call' AND NOT is_duplicate;

CREATE VIEW sessions AS
SELECT name AS id, strftime('%Y-%m-%dT%H:%M:%fZ', start_time / 1e6, 'unixepoch') AS start_time,
  strftime('%Y-%m-%dT%H:%M:%fZ', end_time / 1e6, 'unixepoch') AS end_time, client, user, servers, event_count,
  call_count, error_count, finding_count, secret_count, token_count
FROM session_rows;

CREATE VIEW definitions AS
SELECT server, kind, name, fingerprint, strftime('%Y-%m-%dT%H:%M:%fZ', first_time / 1e6, 'unixepoch') AS first_time,
  strftime('%Y-%m-%dT%H:%M:%fZ', last_time / 1e6, 'unixepoch') AS last_time, token_count, json AS definition
FROM definition_rows;

CREATE VIEW findings AS
SELECT finding_id AS id, strftime('%Y-%m-%dT%H:%M:%fZ', time / 1e6, 'unixepoch') AS time, rule,
  CASE severity WHEN 3 THEN 'error' WHEN 2 THEN 'warning' ELSE 'info' END AS severity, server, kind, name, path,
  message, event AS sequence
FROM finding_rows;

PRAGMA user_version = 1;
