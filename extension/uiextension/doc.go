//go:generate mdatagen metadata.yaml

// Package uiextension serves the web UI and its JSON API from the store that the mcp_store exporter writes.
package uiextension
