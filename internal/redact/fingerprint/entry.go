package fingerprint

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

const (
	// anchorBytes is the length of the window of a secret that is hashed to locate it in text.
	anchorBytes = 8
	// maxSecretBytes is the length of the longest secret that is remembered.
	maxSecretBytes = 16 << 10
	// anyProject is the project of an event that names none.
	anyProject = 0
)

// An entry is all that is known about one secret in one project.
type entry struct {
	entryKey
	locator
	// seenAt is the Unix time at which the secret was last seen, to within refreshAge.
	seenAt int64
}

type entryKey struct {
	fingerprint Fingerprint
	origin
}

// An origin holds the hashed names of the project in which a secret was found, and of the rule that found it.
type origin struct{ project, rule uint64 }

// A locator selects the substrings of a text that may be a secret.
//
//	text    . . . . [ . . . . a n c h o r . . . . . ] . . .
//	                 └ offset ┘
//	                 └────────── length ───────────┘
type locator struct {
	anchor         uint32
	offset, length uint16
	// tailBytes is the result of countTailBytes for the anchor.
	tailBytes uint8
}

func hashName(name string) uint64 {
	if name == "" {
		return anyProject
	}
	digest := fnv.New64a()
	digest.Write([]byte(name))
	return digest.Sum64()
}

// computeLocator anchors secret at its last window with the most distinct bytes, which avoids vendor prefixes and padding.
// Before that, it prefers the window whose first separator is latest.
func (h *hasher) computeLocator(secret string) locator {
	bestOffset := 0
	bestScore := math.MinInt
	for offset := len(secret) - anchorBytes; offset >= 0 && bestScore < anchorBytes; offset-- {
		window := []byte(secret[offset : offset+anchorBytes])
		slices.Sort(window)
		score := len(slices.Compact(window)) - anchorBytes*int(countTailBytes(secret[offset:]))
		if score > bestScore {
			bestOffset = offset
			bestScore = score
		}
	}
	window := secret[bestOffset:]
	return locator{computeAnchor(window, h.anchorMultiplier), uint16(bestOffset), uint16(len(secret)), countTailBytes(window)}
}

// computeAnchor hashes the first anchorBytes of text.
func computeAnchor(text string, multiplier uint64) uint32 {
	return uint32(swar.Load64(text) * multiplier >> 32)
}

const encodedEntryBytes = 41

func (e entry) appendBinary(out []byte) []byte {
	out = binary.BigEndian.AppendUint64(out, uint64(e.fingerprint))
	out = binary.BigEndian.AppendUint64(out, e.project)
	out = binary.BigEndian.AppendUint64(out, e.rule)
	out = binary.BigEndian.AppendUint64(out, uint64(e.seenAt))
	out = binary.BigEndian.AppendUint32(out, e.anchor)
	out = binary.BigEndian.AppendUint16(out, e.offset)
	out = binary.BigEndian.AppendUint16(out, e.length)
	return append(out, e.tailBytes)
}

func decodeEntry(data [encodedEntryBytes]byte) (e entry) {
	e.fingerprint = Fingerprint(binary.BigEndian.Uint64(data[0:]))
	e.project = binary.BigEndian.Uint64(data[8:])
	e.rule = binary.BigEndian.Uint64(data[16:])
	e.seenAt = int64(binary.BigEndian.Uint64(data[24:]))
	e.anchor = binary.BigEndian.Uint32(data[32:])
	e.offset = binary.BigEndian.Uint16(data[36:])
	e.length = binary.BigEndian.Uint16(data[38:])
	e.tailBytes = data[40]
	return e
}
