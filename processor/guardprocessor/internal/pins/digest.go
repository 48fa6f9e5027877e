package pins

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// Digest is a truncated SHA-256 hash, which is stable across processes and releases.
type Digest [16]byte

// ComputeDigest hashes parts, each prefixed with its length.
func ComputeDigest(parts ...string) Digest {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = binary.AppendUvarint(text, uint64(len(part)))
		text = append(text, part...)
	}
	sum := sha256.Sum256(text)
	return Digest(sum[:len(Digest{})])
}

func computeShortDigest(text string) uint64 {
	digest := ComputeDigest(text)
	return binary.BigEndian.Uint64(digest[:])
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText writes the digest in hex.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("a digest must have %d hex digits, got %d", hex.EncodedLen(len(d)), len(text))
	}
	_, err := hex.Decode(d[:], text)
	return err
}
