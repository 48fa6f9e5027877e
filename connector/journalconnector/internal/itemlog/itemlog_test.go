package itemlog

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// newPayload returns items whose bodies are their sequence numbers. The log does not decode them, so log
// records stand for both signals.
func newPayload(t *testing.T, sequences rangeset.Range) otlpwire.Payload {
	logs := plog.NewLogs()
	records := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	for sequence := sequences.Start; sequence < sequences.End; sequence++ {
		records.AppendEmpty().Body().SetStr(strconv.FormatUint(sequence, 10))
	}
	payload, err := otlpwire.EncodeLogs(logs)
	require.NoError(t, err)
	return payload
}

func requireBatchContent(t *testing.T, batch Batch) {
	logs, err := otlpwire.DecodeLogs(batch.Payloads...)
	require.NoError(t, err)
	sequence := batch.Range.Start
	for _, resource := range logs.ResourceLogs().All() {
		for _, record := range resource.ScopeLogs().At(0).LogRecords().All() {
			require.Equal(t, strconv.FormatUint(sequence, 10), record.Body().Str())
			sequence++
		}
	}
	require.Equal(t, batch.Range.End, sequence)
}

// The test interleaves appends, reads at any position, deletions and restarts, and requires every pending item to stay readable.
func TestOperationsMatchModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	options := journal.Options{Directory: t.TempDir(), SegmentBytes: 1500}
	var log *Log
	var readers [otlpwire.SignalCount]*Reader
	var ends [otlpwire.SignalCount]uint64
	var pending, foreign Selection
	openLog := func() {
		var err error
		log, err = Open(t.Context(), options)
		require.NoError(t, err)
		for signal := range otlpwire.SignalCount {
			require.LessOrEqual(t, log.GetEnd(signal), ends[signal])
			require.GreaterOrEqual(t, log.GetEnd(signal), pending[signal].GetEnd())
			log.AdvanceEnd(signal, ends[signal])
			readers[signal] = log.NewReader(signal, "own")
		}
	}
	readBatch := func(signal otlpwire.Signal) {
		requested := pending[signal][random.IntN(len(pending[signal]))]
		requested.Start += random.Uint64N(requested.Count()) * random.Uint64N(2)
		maxBytes := random.IntN(600)
		batch, err := readers[signal].Read(requested, maxBytes)
		require.NoError(t, err)
		require.Equal(t, requested.Start, batch.Range.Start)
		require.True(t, batch.Range.Count() > 0 && batch.Range.End <= requested.End)
		ownCount := rangeset.Set{batch.Range}.Subtract(foreign[signal]...).Count()
		if batch.Kind == Foreign {
			require.Zero(t, ownCount)
		} else {
			require.Equal(t, Deliverable, batch.Kind)
			require.Equal(t, batch.Range.Count(), ownCount)
			require.True(t, ownCount == 1 || batch.PayloadBytes <= maxBytes)
			requireBatchContent(t, batch)
		}
		pending[signal] = pending[signal].Subtract(batch.Range)
	}

	openLog()
	for range 4000 {
		signal := otlpwire.Signal(random.IntN(2))
		operation := random.IntN(100)
		switch {
		case operation < 30:
			sequences := rangeset.Range{Start: ends[signal], End: ends[signal] + 1 + random.Uint64N(25)}
			target := []string{"", "", "own", "other"}[random.IntN(4)]
			appended, err := log.Append(NewEntries(signal, target, newPayload(t, sequences), 200))
			require.NoError(t, err)
			require.Equal(t, sequences, appended.Ranges[signal])
			ends[signal] = sequences.End
			pending[signal] = pending[signal].Union(sequences)
			if target == "other" {
				foreign[signal] = foreign[signal].Union(sequences)
			}
		case operation < 40:
			require.NoError(t, log.DeleteExcept(pending))
		case operation == 40:
			require.NoError(t, log.Close())
			openLog()
		case len(pending[signal]) > 0:
			readBatch(signal)
		}
	}

	oldest := Selection{{rangeset.NewSingle(pending[0][0].Start)}}
	require.NoError(t, log.DeleteExcept(oldest))
	require.Less(t, log.GetBytes(), 2*options.SegmentBytes, "one old item retains one segment")
	batch, err := readers[otlpwire.Traces].Read(rangeset.NewSingle(ends[otlpwire.Traces]-1), 1)
	require.NoError(t, err)
	require.Equal(t, Missing, batch.Kind)
	require.NoError(t, log.Close())
}
