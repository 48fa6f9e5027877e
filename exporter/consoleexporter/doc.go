//go:generate mdatagen metadata.yaml

// Package consoleexporter prints one readable line for each MCP event.
package consoleexporter
