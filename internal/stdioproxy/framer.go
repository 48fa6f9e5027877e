package stdioproxy

import (
	"bytes"
	"strconv"
	"strings"
)

const (
	jsonWhitespace = " \t\r\n"
	// leadingPadding may precede a message: white space and the bytes of a UTF-8 byte order mark.
	leadingPadding = jsonWhitespace + "\uFEFF"

	contentLengthPrefix = "content-length:"
	contentTypePrefix   = "content-type:"
)

// contentKind classifies a message by its first byte.
type contentKind byte

const (
	contentUnknown contentKind = iota
	// contentJSON starts with a bracket, so it may be a JSON-RPC message.
	contentJSON
	contentText
)

// framer finds where the messages of one stream end: at a newline, as MCP specifies, or else at the
// closing bracket of a JSON value. After a Content-Length header, newlines do not end a message.
type framer struct {
	// declaredBytes is the Content-Length of the header block that is being read, or 0.
	declaredBytes int
	message       messageScan
}

// messageScan is the progress through the current message.
type messageScan struct {
	kind contentKind
	// scannedBytes is the offset in the pending bytes up to which the fields below apply.
	scannedBytes int
	// remainingBodyBytes is the unscanned part of a body's Content-Length. It is 0 outside a body.
	remainingBodyBytes    int
	depth                 int
	isInString, isEscaped bool
}

// findEnd returns the length of the first message in pending, or -1 if it is incomplete. Earlier calls
// have seen pending[:searchOffset]. A message that arrives with its newline is not scanned.
func (f *framer) findEnd(pending []byte, searchOffset int) int {
	scan := &f.message
	scan.classifyContent(pending)
	if scan.remainingBodyBytes > 0 && scan.kind == contentJSON {
		return scan.findBodyEnd(pending)
	}
	newlineIndex := bytes.IndexByte(pending[searchOffset:], '\n')
	if newlineIndex >= 0 {
		return searchOffset + newlineIndex + 1
	}
	if scan.kind == contentJSON && endsWithBracket(pending[searchOffset:]) {
		return scan.findClosingBracket(pending)
	}
	return -1
}

// endMessage starts the next message, and reports whether message belongs to a header block.
func (f *framer) endMessage(message []byte) (isHeader bool) {
	kind := f.message.kind
	f.message = messageScan{}
	declaredBytes := f.declaredBytes
	f.declaredBytes = 0
	switch {
	case kind == contentJSON:
		return false
	case kind == contentUnknown:
		f.message.remainingBodyBytes = declaredBytes
		return declaredBytes > 0
	case hasPrefixFold(message, contentLengthPrefix):
		byteCount, _ := strconv.Atoi(string(bytes.TrimSpace(message[len(contentLengthPrefix):])))
		f.declaredBytes = max(0, byteCount)
		return byteCount > 0
	}
	// Any other field may follow the length.
	isField := declaredBytes > 0 && bytes.Contains(message, []byte(":"))
	if isField {
		f.declaredBytes = declaredBytes
	}
	return isField || hasPrefixFold(message, contentTypePrefix)
}

// discardPrefix tells f that prefix, which holds no complete message, is removed from the pending bytes.
func (f *framer) discardPrefix(prefix []byte) {
	scan := &f.message
	if scan.kind == contentJSON && scan.findClosingBracket(prefix) >= 0 {
		scan.kind = contentText // the line continues after its value
	}
	scan.scannedBytes = max(0, scan.scannedBytes-len(prefix))
}

// classifyContent sets kind once the current line has a byte that is not padding.
func (s *messageScan) classifyContent(pending []byte) {
	for ; s.kind == contentUnknown && s.scannedBytes < len(pending); s.scannedBytes++ {
		switch c := pending[s.scannedBytes]; {
		case c == '\n':
			return
		case c == '{' || c == '[':
			s.kind = contentJSON
			s.depth = 1
		case strings.IndexByte(leadingPadding, c) < 0:
			s.kind = contentText
		}
		s.remainingBodyBytes = max(min(1, s.remainingBodyBytes), s.remainingBodyBytes-1)
	}
}

// findBodyEnd ends a body at its closing bracket, or at its Content-Length if that comes first.
func (s *messageScan) findBodyEnd(pending []byte) int {
	availableBytes := min(s.remainingBodyBytes, len(pending)-s.scannedBytes)
	s.remainingBodyBytes -= availableBytes
	end := s.findClosingBracket(pending[:s.scannedBytes+availableBytes])
	if end < 0 && s.remainingBodyBytes == 0 {
		return s.scannedBytes
	}
	return end
}

// findClosingBracket returns the offset after the bracket that closes the value, or -1.
func (s *messageScan) findClosingBracket(pending []byte) int {
	for s.scannedBytes < len(pending) {
		if s.isInString {
			s.scanString(pending)
			continue
		}
		c := pending[s.scannedBytes]
		s.scannedBytes++
		switch c {
		case '"':
			s.isInString = true
		case '{', '[':
			s.depth++
		case '}', ']':
			s.depth--
			if s.depth == 0 {
				return s.scannedBytes
			}
		}
	}
	return -1
}

// scanString advances past the next quote, or to the end of pending.
func (s *messageScan) scanString(pending []byte) {
	text, _, hasQuote := bytes.Cut(pending[s.scannedBytes:], []byte(`"`))
	backslashCount := len(text) - len(bytes.TrimRight(text, `\`))
	continuesEscape := s.isEscaped && backslashCount == len(text)
	s.isEscaped = (backslashCount%2 == 1) != continuesEscape
	s.scannedBytes += len(text)
	if hasQuote {
		s.scannedBytes++
		s.isInString = s.isEscaped
		s.isEscaped = false
	}
}

// endsWithBracket reports whether the last byte of chunk, white space aside, is } or ].
func endsWithBracket(chunk []byte) bool {
	trimmed := bytes.TrimRight(chunk, jsonWhitespace)
	return bytes.HasSuffix(trimmed, []byte("}")) || bytes.HasSuffix(trimmed, []byte("]"))
}

func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}
