//go:generate mdatagen metadata.yaml

// Package redactprocessor masks credentials in traces, logs and metrics, and drops events or their
// fields by rule.
package redactprocessor
