//go:generate mdatagen metadata.yaml

// Package agentcatexporter delivers MCP events to the AgentCat API, through a disk queue.
package agentcatexporter
