//go:generate mdatagen metadata.yaml

// Package fitprocessor truncates spans and log records to the size limit of a backend or a batch.
package fitprocessor
