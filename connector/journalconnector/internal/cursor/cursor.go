// Package cursor stores the sequence numbers that a pipeline has yet to receive.
package cursor

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// The file has two slots of a fixed size, which are overwritten in place, so a full disk still drains.
// Updates go to one slot until it is synced, so a power cut leaves the other intact. The integers are big-endian.
//
//	offset  0        4            12            16
//	        | CRC-32 | generation | range count | start, end | start, end ...
const (
	generationOffset = 4
	rangeCountOffset = 12
	rangesOffset     = 16
	rangeBytes       = 16
	slotBytes        = 16 << 10
	slotCount        = 2

	// MaxRanges is the number of ranges in a slot. Further ranges are stored as one, which can only cause duplicates.
	MaxRanges = (slotBytes - rangesOffset) / rangeBytes
)

// Cursor is safe for concurrent use. An update survives the end of the process at once, and a power cut after Sync.
type Cursor struct {
	file *os.File

	mu         sync.Mutex
	pending    rangeset.Set
	generation uint64
	slotIndex  int
	isDirty    bool
}

// Create writes a new file at path that holds pending. It replaces the file atomically.
func Create(path string, pending rangeset.Set) error {
	content := make([]byte, slotCount*slotBytes)
	for index := range slotCount {
		copy(content[index*slotBytes:], encodeSlot(1, pending))
	}
	return journal.ReplaceFile(path, content)
}

// Open reads the file at path. If neither slot is intact, isIntact is false and the Cursor is empty.
func Open(path string) (c *Cursor, isIntact bool, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, false, err
	}
	content := make([]byte, slotCount*slotBytes)
	if _, err := file.ReadAt(content, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, false, errors.Join(err, file.Close())
	}
	c = &Cursor{file: file}
	for index := range slotCount {
		generation, pending := decodeSlot(content[index*slotBytes:])
		if generation > c.generation {
			c.generation = generation
			c.pending = pending
			c.slotIndex = index
		}
	}
	// The newest slot may be unsynced, if the last run was killed.
	c.isDirty = true
	return c, c.generation > 0, nil
}

// GetPending returns the current set.
func (c *Cursor) GetPending() rangeset.Set {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pending
}

// Add adds r to the set.
func (c *Cursor) Add(r rangeset.Range) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.update(c.pending.Union(r))
}

// Remove removes ranges from the set, and returns the number of elements that this removed.
func (c *Cursor) Remove(ranges ...rangeset.Range) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	previousCount := c.pending.Count()
	c.update(c.pending.Subtract(ranges...))
	return previousCount - c.pending.Count()
}

func (c *Cursor) update(pending rangeset.Set) {
	if slices.Equal(pending, c.pending) {
		return
	}
	c.pending = pending
	c.isDirty = true
	_ = c.writeSlot() // Sync repeats the write and returns its error
}

func (c *Cursor) writeSlot() error {
	c.generation++
	_, err := c.file.WriteAt(encodeSlot(c.generation, c.pending), int64(c.slotIndex*slotBytes))
	return err
}

// Sync makes the current set durable.
func (c *Cursor) Sync() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isDirty {
		return nil
	}
	if err := errors.Join(c.writeSlot(), c.file.Sync()); err != nil {
		return err
	}
	c.slotIndex = (c.slotIndex + 1) % slotCount
	c.isDirty = false
	return nil
}

// Close syncs and closes the file. Later updates are not stored.
func (c *Cursor) Close() error { return errors.Join(c.Sync(), c.file.Close()) }

func encodeSlot(generation uint64, pending rangeset.Set) []byte {
	if len(pending) > MaxRanges {
		pending = pending.Union(rangeset.Range{Start: pending[MaxRanges-2].Start, End: pending[len(pending)-2].End})
	}
	slot := make([]byte, generationOffset, rangesOffset+rangeBytes*len(pending))
	slot = binary.BigEndian.AppendUint64(slot, generation)
	slot = binary.BigEndian.AppendUint32(slot, uint32(len(pending)))
	for _, r := range pending {
		slot = binary.BigEndian.AppendUint64(slot, r.Start)
		slot = binary.BigEndian.AppendUint64(slot, r.End)
	}
	binary.BigEndian.PutUint32(slot, crc32.ChecksumIEEE(slot[generationOffset:]))
	return slot
}

// decodeSlot returns generation 0 if the slot is not intact.
func decodeSlot(slot []byte) (generation uint64, pending rangeset.Set) {
	rangeCount := binary.BigEndian.Uint32(slot[rangeCountOffset:])
	if rangeCount > MaxRanges {
		return 0, nil
	}
	slot = slot[:rangesOffset+rangeBytes*rangeCount]
	if binary.BigEndian.Uint32(slot) != crc32.ChecksumIEEE(slot[generationOffset:]) {
		return 0, nil
	}
	for encoded := range slices.Chunk(slot[rangesOffset:], rangeBytes) {
		pending = append(pending, rangeset.Range{Start: binary.BigEndian.Uint64(encoded), End: binary.BigEndian.Uint64(encoded[8:])})
	}
	return binary.BigEndian.Uint64(slot[generationOffset:]), pending
}
