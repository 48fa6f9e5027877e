package delivery

import (
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/itemlog"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

// appendFor durably appends payloads that only target receives, and returns their sequence numbers. It ignores
// the size limit, because the data is acknowledged already.
func (d *Dispatcher) appendFor(target *destination, payloads []otlpwire.Payload) (rangeset.Range, error) {
	var entries []itemlog.Entry
	for _, payload := range payloads {
		entries = append(entries, itemlog.NewEntries(target.Signal, target.Name, payload, d.options.MaxBatchBytes)...)
	}
	if len(entries) == 0 {
		return rangeset.Range{}, nil
	}
	appended, err := d.log.Append(entries)
	if err != nil {
		return rangeset.Range{}, err
	}
	if err := d.log.Sync(appended); err != nil {
		return rangeset.Range{}, err
	}
	// The readers of other pipelines would skip the items too, but an unavailable pipeline would retain them.
	sequences := appended.Ranges[target.Signal]
	for _, other := range d.destinations {
		if other != target && other.Signal == target.Signal {
			other.cursor.Remove(sequences)
		}
	}
	return sequences, nil
}

func (d *Dispatcher) replayDeadLetters(target *destination) {
	result, err := target.deadLetters.Replay(func(payloads []otlpwire.Payload) error {
		_, err := d.appendFor(target, payloads)
		return err
	})
	if err != nil {
		target.sampledLogger.Error("Cannot replay the dead letters; retrying", zap.Error(err))
		return
	}
	target.logger.Info("Queued the dead letters again", zap.Int("items", result.ItemCount))
	if result.InvalidLineCount > 0 {
		target.logger.Warn("Some lines were not replayed: each must be one OTLP/JSON document of the pipeline's signal",
			zap.Int("lines", result.InvalidLineCount), zap.String("path", target.deadLetters.GetPath()))
	}
}
