package itemlog

import (
	"time"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

const (
	// readAheadBytes is the minimum size of one read from the journal.
	readAheadBytes = 256 << 10
	// oversizeBytes is the record size above which readers take turns, so that memory does not grow with the
	// number of pipelines. A reader waits at most oversizeWaitTimeout, because another pipeline may hang.
	oversizeBytes       = 2 << 20
	oversizeWaitTimeout = 3 * time.Second
)

// Kind tells what became of the items of a Batch.
type Kind int

const (
	// Deliverable items are in the Payloads.
	Deliverable Kind = iota
	// Foreign items are addressed to another pipeline.
	Foreign
	// Missing items were in corrupt or deleted records.
	Missing
)

// Batch is consecutive items of one Kind.
type Batch struct {
	Kind         Kind
	Range        rangeset.Range
	Payloads     []otlpwire.Payload
	PayloadBytes int
	// isTargeted means that some of the items are addressed to the Reader's pipeline only.
	isTargeted bool
	// afterID is that of the Reader after it read the Batch.
	afterID journal.ID
}

// IsShareable reports whether other pipelines of the signal may send b in place of a Batch of their own.
func (b *Batch) IsShareable() bool {
	return b.Kind == Deliverable && !b.isTargeted && b.PayloadBytes <= oversizeBytes
}

// extend adds the items up to end, unless the Batch has items of another kind.
func (b *Batch) extend(kind Kind, end uint64) (isExtended bool) {
	if b.Range.Count() > 0 && b.Kind != kind {
		return false
	}
	b.Kind = kind
	b.Range.End = end
	return true
}

// Reader reads the items of one pipeline. It is not safe for concurrent use.
type Reader struct {
	log          *Log
	signal       otlpwire.Signal
	pipelineName string
	// No record up to afterID has an item from nextSequence on. A sequential Read therefore needs no seek.
	afterID         journal.ID
	nextSequence    uint64
	isPositioned    bool
	hasOversizeSlot bool
}

// NewReader returns a Reader for the pipeline of signal that is called pipelineName.
func (l *Log) NewReader(signal otlpwire.Signal, pipelineName string) *Reader {
	return &Reader{log: l, signal: signal, pipelineName: pipelineName}
}

// Read returns a non-empty prefix of requested, whose items must have been appended. It has at most maxBytes
// unless it is one item. Call Release when the Batch is no longer used.
func (r *Reader) Read(requested rangeset.Range, maxBytes int) (Batch, error) {
	if !r.isPositioned || r.nextSequence != requested.Start {
		afterID, err := r.log.seek(r.signal, requested.Start)
		if err != nil {
			return Batch{}, err
		}
		r.afterID = afterID
	}
	batch := Batch{Range: rangeset.Range{Start: requested.Start, End: requested.Start}}
	err := r.fillBatch(&batch, requested.End, maxBytes)
	batch.afterID = r.afterID
	r.MovePast(batch)
	r.isPositioned = err == nil
	return batch, err
}

// MovePast positions r at the end of batch, which any Reader of the signal may have returned.
func (r *Reader) MovePast(batch Batch) {
	r.afterID = batch.afterID
	r.nextSequence = batch.Range.End
	r.isPositioned = true
}

// Release ends the use of the last Batch.
func (r *Reader) Release() {
	if r.hasOversizeSlot {
		<-r.log.oversizeSlot
		r.hasOversizeSlot = false
	}
}

func (r *Reader) fillBatch(batch *Batch, end uint64, maxBytes int) error {
	for {
		next, err := r.log.findNextRecord(r.afterID)
		switch {
		case err != nil:
			return err
		case next.id == 0:
			batch.extend(Missing, end)
			return nil
		case next.ends[r.signal] <= batch.Range.End:
			r.afterID = next.id
			continue
		case next.recordBytes > oversizeBytes && batch.Range.Count() > 0:
			return nil
		case next.recordBytes > oversizeBytes:
			r.acquireOversizeSlot()
		}
		records, err := r.log.journal.ReadAfter(r.afterID, int64(max(maxBytes-batch.PayloadBytes, readAheadBytes)))
		if err != nil {
			return err
		}
		for _, record := range records {
			if !r.addRecord(batch, record.Data, end, maxBytes) {
				return nil
			}
			r.afterID = record.ID
			if batch.Range.End == end {
				return nil
			}
		}
	}
}

// addRecord adds to batch the items of record that precede end and fit in maxBytes. It reports whether the
// batch now reaches past all items of the record.
func (r *Reader) addRecord(batch *Batch, record []byte, end uint64, maxBytes int) (isConsumed bool) {
	h, isValid := decodeHeader(record)
	stored := h.getRange(r.signal)
	if !isValid || stored.End <= batch.Range.End {
		return true
	}
	if stored.Start > batch.Range.End {
		batch.extend(Missing, min(stored.Start, end))
		return false
	}
	end = min(end, stored.End)
	body := record[headerBytes:]
	target := body[:h.targetBytes]
	if len(target) > 0 && string(target) != r.pipelineName {
		return batch.extend(Foreign, end) && end == stored.End
	}

	payload := otlpwire.Payload{Data: body[h.targetBytes:], ItemCount: h.itemCount}
	isWholeRecord := stored == rangeset.Range{Start: batch.Range.End, End: end}
	fits := batch.PayloadBytes+len(payload.Data) <= maxBytes
	switch {
	case isWholeRecord && fits:
	case batch.Range.Count() > 0:
		return false
	case h.itemCount > 1:
		for part := range payload.Split(int(batch.Range.End-stored.Start), int(end-stored.Start), maxBytes) {
			payload = part
			break
		}
	}
	if !batch.extend(Deliverable, batch.Range.End+uint64(payload.ItemCount)) {
		return false
	}
	batch.Payloads = append(batch.Payloads, payload)
	batch.PayloadBytes += len(payload.Data)
	batch.isTargeted = batch.isTargeted || len(target) > 0
	return batch.Range.End == stored.End
}

func (r *Reader) acquireOversizeSlot() {
	if r.hasOversizeSlot {
		return
	}
	select {
	case r.log.oversizeSlot <- struct{}{}:
		r.hasOversizeSlot = true
	case <-time.After(oversizeWaitTimeout):
	}
}
