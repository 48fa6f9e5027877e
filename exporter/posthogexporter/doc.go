//go:generate mdatagen metadata.yaml

// Package posthogexporter sends MCP events to PostHog's capture API, in the form that its MCP analytics reads.
package posthogexporter
