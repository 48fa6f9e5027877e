//go:generate mdatagen metadata.yaml

// Package storeexporter writes MCP events, MCP spans and guard findings to the SQLite store that the web UI reads.
package storeexporter
