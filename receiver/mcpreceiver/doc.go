//go:generate mdatagen metadata.yaml

// Package mcpreceiver converts MCP events to spans and log records. It receives events from AgentCat's SDKs
// and mcptap through its ingest API, and records them itself as an HTTP proxy.
package mcpreceiver
