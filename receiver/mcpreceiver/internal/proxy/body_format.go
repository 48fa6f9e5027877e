package proxy

import (
	"io"
	"strings"
)

// bodyFormat is the format of a body according to its content. Servers label JSON as an event stream, and the reverse.
type bodyFormat byte

const (
	// formatUndecided means that only white space or a byte order mark has been read.
	formatUndecided bodyFormat = iota
	formatJSON
	formatEventStream
	formatOther
)

// maxSniffedBytes limits how much sniffBody reads.
const maxSniffedBytes = 2 << 10

// sniffFormat returns the format that the first significant byte of prefix implies.
func sniffFormat[Text string | []byte](prefix Text) bodyFormat {
	for i := range len(prefix) {
		switch {
		case strings.IndexByte(" \t\r\n\uFEFF", prefix[i]) >= 0:
		case prefix[i] == '{' || prefix[i] == '[':
			return formatJSON
		case strings.IndexByte(":deir", prefix[i]) >= 0: // a comment, data, event, id or retry
			return formatEventStream
		default:
			return formatOther
		}
	}
	return formatUndecided
}

// sniffBody reads body up to its first significant byte, and returns a replacement that yields all of body.
func sniffBody(body io.ReadCloser) (io.ReadCloser, bodyFormat) {
	prefix := make([]byte, 0, maxSniffedBytes)
	format := formatUndecided
	var err error
	for format == formatUndecided && err == nil && len(prefix) < cap(prefix) {
		var n int
		n, err = body.Read(prefix[len(prefix):cap(prefix)])
		prefix = prefix[:len(prefix)+n]
		format = sniffFormat(prefix)
	}
	return &prefixedBody{ReadCloser: body, prefix: string(prefix), err: err}, format
}
