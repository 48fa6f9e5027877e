package itemlog

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

// A record is a header, the name of its target pipeline, and an OTLP payload. The integers are big-endian.
//
//	offset  0        4         5        6               8            12     20         28           36
//	        | CRC-32 | version | signal | target length | item count | time | logs end | traces end | target | payload
//
// The checksum covers the rest of the header, so that a search can read headers alone.
const (
	formatVersion      = 1
	versionOffset      = 4
	signalOffset       = 5
	targetLengthOffset = 6
	itemCountOffset    = 8
	timeOffset         = 12
	endsOffset         = 20
	headerBytes        = endsOffset + 8*int(otlpwire.SignalCount)
)

type header struct {
	signal      otlpwire.Signal
	targetBytes int
	itemCount   int
	appendTime  time.Time
	// ends holds, for each signal, the sequence number of the first item after this record.
	ends [otlpwire.SignalCount]uint64
}

// getRange returns the sequence numbers of the record's items of signal. For another signal it is empty.
func (h header) getRange(signal otlpwire.Signal) rangeset.Range {
	end := h.ends[signal]
	if signal != h.signal {
		return rangeset.Range{Start: end, End: end}
	}
	return rangeset.Range{Start: end - uint64(h.itemCount), End: end}
}

func (h header) encodeInto(record []byte) {
	record[versionOffset] = formatVersion
	record[signalOffset] = byte(h.signal)
	binary.BigEndian.PutUint16(record[targetLengthOffset:], uint16(h.targetBytes))
	binary.BigEndian.PutUint32(record[itemCountOffset:], uint32(h.itemCount))
	binary.BigEndian.PutUint64(record[timeOffset:], uint64(h.appendTime.UnixNano()))
	for index, end := range h.ends {
		binary.BigEndian.PutUint64(record[endsOffset+8*index:], end)
	}
	binary.BigEndian.PutUint32(record, crc32.ChecksumIEEE(record[versionOffset:headerBytes]))
}

func decodeHeader(record []byte) (h header, isValid bool) {
	if len(record) < headerBytes || record[versionOffset] != formatVersion {
		return header{}, false
	}
	h = header{
		signal:      otlpwire.Signal(record[signalOffset]),
		targetBytes: int(binary.BigEndian.Uint16(record[targetLengthOffset:])),
		itemCount:   int(binary.BigEndian.Uint32(record[itemCountOffset:])),
		appendTime:  time.Unix(0, int64(binary.BigEndian.Uint64(record[timeOffset:]))),
	}
	for index := range h.ends {
		h.ends[index] = binary.BigEndian.Uint64(record[endsOffset+8*index:])
	}
	return h, binary.BigEndian.Uint32(record) == crc32.ChecksumIEEE(record[versionOffset:headerBytes])
}

// Entry is a record that is ready for Append.
type Entry struct {
	header header
	record []byte
}

// NewEntries returns the records for payload, each with at most maxPayloadBytes unless one item is larger.
// target is the only pipeline that receives them, or "" for all pipelines of signal.
func NewEntries(signal otlpwire.Signal, target string, payload otlpwire.Payload, maxPayloadBytes int) []Entry {
	if payload.ItemCount > 0 && len(payload.Data) <= maxPayloadBytes {
		return []Entry{newEntry(signal, target, payload)}
	}
	var entries []Entry
	for part := range payload.Split(0, payload.ItemCount, maxPayloadBytes) {
		entries = append(entries, newEntry(signal, target, part))
	}
	return entries
}

func newEntry(signal otlpwire.Signal, target string, payload otlpwire.Payload) Entry {
	record := make([]byte, headerBytes, headerBytes+len(target)+len(payload.Data))
	record = append(record, target...)
	record = append(record, payload.Data...)
	return Entry{header: header{signal: signal, targetBytes: len(target), itemCount: payload.ItemCount}, record: record}
}

// CountItems returns the number of items in entries.
func CountItems(entries []Entry) int {
	count := 0
	for _, entry := range entries {
		count += entry.header.itemCount
	}
	return count
}
