package fingerprint

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

const (
	fingerprintDigits = 16
	// maxListLength is the number of fingerprints that one List holds.
	maxListLength = 256
)

// Fingerprint is the first 64 bits of a secret's HMAC-SHA256.
type Fingerprint uint64

// List is a set of fingerprints, in the order of their first occurrence.
type List []Fingerprint

// Lists holds the fingerprints of the secrets in an event's request, and in its result or error.
type Lists struct{ Request, Result List }

func (l *Lists) add(fingerprint Fingerprint, isInResult bool) {
	if isInResult {
		l.Result.Add(fingerprint)
	} else {
		l.Request.Add(fingerprint)
	}
}

// Merge adds the fingerprints of other.
func (l *Lists) Merge(other Lists) {
	l.Request.Add(other.Request...)
	l.Result.Add(other.Result...)
}

// Add appends the fingerprints that l does not contain, up to its maximum length.
func (l *List) Add(fingerprints ...Fingerprint) {
	for _, fingerprint := range fingerprints {
		if len(*l) < maxListLength && !slices.Contains(*l, fingerprint) {
			*l = append(*l, fingerprint)
		}
	}
}

// String returns 16 hex digits for each fingerprint, joined by commas.
func (l List) String() string {
	if len(l) == 0 {
		return ""
	}
	text := make([]byte, 0, 4*(fingerprintDigits+1))
	for _, fingerprint := range l {
		var digest [8]byte
		binary.BigEndian.PutUint64(digest[:], uint64(fingerprint))
		text = hex.AppendEncode(text, digest[:])
		text = append(text, ',')
	}
	return string(text[:len(text)-1])
}

// ParseList is the inverse of List.String. It skips malformed items.
func ParseList(text string) (list List) {
	for item := range strings.SplitSeq(text, ",") {
		if len(item) != fingerprintDigits {
			continue
		}
		if value, err := strconv.ParseUint(item, 16, 64); err == nil {
			list.Add(Fingerprint(value))
		}
	}
	return list
}
