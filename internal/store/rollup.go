package store

import (
	"encoding/binary"
	"errors"
)

// dimension is what a rollup groups tool calls by. The values are stored.
type dimension int

const (
	byNothing dimension = iota
	byTool
	byClient
	byUser
	byCause
)

// OtherName stands for the tools, clients, users or causes of a rollup past maxRollupKeys.
const OtherName = "(other)"

const maxRollupKeys = 2000

// rollupKey identifies a group. byClient and byUser set only name; only byCause sets cause.
type rollupKey struct{ server, name, cause string }

// counters are the sums over a group of tool calls.
type counters struct {
	calls, errors, inputTokens, outputTokens int64
	// durations is empty in the dimension byCause.
	durations histogram
}

func (c *counters) add(other *counters) {
	c.calls += other.calls
	c.errors += other.errors
	c.inputTokens += other.inputTokens
	c.outputTokens += other.outputTokens
	c.durations.add(other.durations)
}

// rollup is the counters of each group in one dimension and one period.
type rollup map[rollupKey]*counters

func (r rollup) add(key rollupKey, added *counters) {
	sum := r[key]
	if sum == nil {
		sum = &counters{}
		r[key] = sum
	}
	sum.add(added)
}

// applyDelta returns the encoded rollup with delta added, which is negative for deleted calls. The result has at most
// maxRollupKeys groups and OtherName. applyDelta consumes delta.
func applyDelta(encoded []byte, delta rollup) ([]byte, error) {
	updated := make([]byte, 0, len(encoded)+32*len(delta))
	otherKey := rollupKey{name: OtherName}
	var other counters
	groupCount := 0
	err := decodeRollup(encoded, func(key rollupKey, c *counters) {
		if added := delta[key]; added != nil {
			c.add(added)
			delete(delta, key)
		}
		if key == otherKey {
			other.add(c)
		} else if c.calls > 0 {
			updated = appendGroup(updated, key, c)
			groupCount++
		}
	})
	for key, added := range delta {
		if key != otherKey && groupCount < maxRollupKeys && added.calls > 0 {
			updated = appendGroup(updated, key, added)
			groupCount++
		} else {
			other.add(added)
		}
	}
	if other.calls > 0 {
		updated = appendGroup(updated, otherKey, &other)
	}
	return updated, err
}

// appendGroup appends three strings with their lengths, four counters, the number of bins, and for each bin the
// increase of its index and its count. All numbers are varints. An encoded rollup is a sequence of groups.
func appendGroup(encoded []byte, key rollupKey, c *counters) []byte {
	for _, text := range [...]string{key.server, key.name, key.cause} {
		encoded = binary.AppendUvarint(encoded, uint64(len(text)))
		encoded = append(encoded, text...)
	}
	for _, number := range [...]int64{c.calls, c.errors, c.inputTokens, c.outputTokens, int64(len(c.durations))} {
		encoded = binary.AppendUvarint(encoded, uint64(max(number, 0)))
	}
	var previousIndex int64
	for _, b := range c.durations {
		encoded = binary.AppendUvarint(encoded, uint64(b.index-previousIndex))
		previousIndex = b.index
		encoded = binary.AppendUvarint(encoded, uint64(max(b.count, 0)))
	}
	return encoded
}

var errTruncatedRollup = errors.New("a rollup is truncated")

// decodeRollup calls visit for each group in encoded. The counters are valid only during the call, which may
// change them.
func decodeRollup(encoded []byte, visit func(rollupKey, *counters)) error {
	decoder := rollupDecoder{encoded: encoded, text: string(encoded)}
	var c counters
	for decoder.offset < len(encoded) {
		key := rollupKey{decoder.readString(), decoder.readString(), decoder.readString()}
		c = counters{decoder.readInt(), decoder.readInt(), decoder.readInt(), decoder.readInt(), c.durations[:0]}
		var index int64
		for range decoder.readLength() {
			index += decoder.readInt()
			c.durations = append(c.durations, bin{index, decoder.readInt()})
		}
		if decoder.isTruncated {
			return errTruncatedRollup
		}
		visit(key, &c)
	}
	return nil
}

type rollupDecoder struct {
	encoded []byte
	// text is a copy of encoded, which the decoded strings share.
	text        string
	offset      int
	isTruncated bool
}

func (d *rollupDecoder) readInt() int64 {
	if d.offset < len(d.encoded) && d.encoded[d.offset] < 0x80 { // most numbers have one byte
		d.offset++
		return int64(d.encoded[d.offset-1])
	}
	number, size := binary.Uvarint(d.encoded[d.offset:])
	if size <= 0 {
		d.isTruncated = true
		return 0
	}
	d.offset += size
	return int64(number)
}

// readLength reads a number of bytes or bins, which cannot exceed the number of bytes that remain.
func (d *rollupDecoder) readLength() int {
	length := d.readInt()
	if length < 0 || length > int64(len(d.encoded)-d.offset) {
		d.isTruncated = true
		return 0
	}
	return int(length)
}

func (d *rollupDecoder) readString() string {
	length := d.readLength()
	d.offset += length
	return d.text[d.offset-length : d.offset]
}
