// Package dryrun sends events through the processors of a collector configuration, and reports what each
// exporter would send and which rules matched. It runs the collector binary with every receiver and
// exporter replaced, so the result is that of the operator's own build.
package dryrun

import (
	"context"
	"errors"
	"io"
	"os"
)

// Options are the inputs of Run.
type Options struct {
	// ConfigURIs are the collector's --config arguments, in order.
	ConfigURIs []string
	// ReceiverID is the receiver whose pipelines get the events. If it is empty, an mcp receiver is selected.
	ReceiverID string
	// CollectorPath is the collector binary. If it is empty, otelcol-mcp is looked up.
	CollectorPath string
	// Events is a request body for the ingest API.
	Events io.Reader
	// CollectorLog receives the collector's warnings and errors, escaped for a terminal.
	CollectorLog io.Writer
}

// Run performs a dry run. It modifies the environment of this process, which the collector inherits.
func Run(ctx context.Context, options Options) (*Report, error) {
	config, err := loadConfig(ctx, options.ConfigURIs)
	if err != nil {
		return nil, err
	}
	receiverID, err := config.selectReceiver(options.ReceiverID)
	if err != nil {
		return nil, err
	}
	binaryPath, err := findCollector(options.CollectorPath)
	if err != nil {
		return nil, err
	}
	sink, err := startSink()
	if err != nil {
		return nil, err
	}
	defer sink.Close()
	tempDirectory, err := createTempDirectory()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(tempDirectory)

	socketPath := getSocketPath(tempDirectory)
	collector, err := startCollector(binaryPath, tempDirectory, config.buildDryRunConfig(receiverID, socketPath, sink), options.CollectorLog)
	if err != nil {
		return nil, err
	}
	defer collector.terminate()
	if err := collector.waitUntilListening(ctx, socketPath); err != nil {
		return nil, err
	}
	if err := sendEvents(ctx, socketPath, options.Events); err != nil {
		return nil, err
	}
	if err := collector.shutDown(ctx); err != nil {
		return nil, err
	}
	report, hasCounters := sink.buildReport()
	if !hasCounters {
		return nil, errors.New("the collector stopped without exporting its counters, so the result may be incomplete")
	}
	return report, nil
}
