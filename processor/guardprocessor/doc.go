//go:generate mdatagen metadata.yaml

// Package guardprocessor reports poisoned MCP definitions and tool results in live traffic. It adds
// a log record for each new finding, and never modifies, drops or rejects an event.
package guardprocessor
