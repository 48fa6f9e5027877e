//go:generate mdatagen metadata.yaml

// Package journalconnector stores logs and traces durably before they are acknowledged, and delivers them to
// each downstream pipeline independently.
package journalconnector
