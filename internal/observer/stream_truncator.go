package observer

import (
	"strings"
	"time"
	"unsafe"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

const (
	// maxStringBytes is the size limit of a string in a recorded payload.
	maxStringBytes = 32 << 10
	// payloadBudgetBytes is the output size after which arrays are truncated and strings are limited to
	// mcpmessage.MaxNameBytes. Objects continue to twice this size, because redaction needs a key such
	// as "password" to mask the other occurrences of its value.
	payloadBudgetBytes = 128 << 10
	// outerReserveBytes is added to the limit for each of the outermost outerLevelCount levels, where
	// "id" or "isError" may be the last member.
	outerReserveBytes = 16 << 10
	outerLevelCount   = 3
	// lookaheadBytes is how far a string is read past maxStringBytes, to detect a secret that spans the limit.
	lookaheadBytes = 8 << 10
	maxOutputBytes = 2*payloadBudgetBytes + (outerLevelCount+1)*outerReserveBytes + maxStringBytes + lookaheadBytes
)

// StreamTruncator reads a JSON message of any size in bounded memory. It keeps the message's
// structure and a prefix of each long string and array. The zero value is ready for one message.
type StreamTruncator struct {
	// isInputMasked reports that the input has no secret that a truncation could split.
	isInputMasked bool

	output []byte
	// commaCounts has an element for each open container: the commas read in an array, -1 for an object.
	commaCounts []int
	// skipDepth is the nesting depth within the container whose remainder is skipped, starting at 1.
	// It is 0 when input is not being skipped.
	skipDepth int

	isInString bool
	// isEscaped reports that the previous chunk ended with an unpaired backslash.
	isEscaped bool
	// stringOffset is the index in output of the open string's quote, and stringBytes its input size so far.
	stringOffset, stringBytes int
	// isAfterTextKey reports that the previous string was "text", whose value is never treated as binary.
	isAfterTextKey bool

	// inputBytes is the size of all input, and binaryBytes that of the strings replaced as binary data.
	inputBytes, binaryBytes int
	// hasOverflowed reports that maxOutputBytes or rawjson.MaxDepth was exceeded. Later input is ignored.
	hasOverflowed bool
}

// truncationStats holds the original size of a message and the sizes that a StreamTruncator omitted.
// Its methods return 0 for a nil receiver.
type truncationStats struct{ messageBytes, omittedTextBytes, omittedBinaryBytes int }

func (s *truncationStats) getOmittedTextBytes() int {
	if s == nil {
		return 0
	}
	return s.omittedTextBytes
}

func (s *truncationStats) getOmittedBytes() int {
	if s == nil {
		return 0
	}
	return s.omittedTextBytes + s.omittedBinaryBytes
}

// BuildMessage returns the truncated message for [Connection.Observe]. Call it after the last write.
func (s *StreamTruncator) BuildMessage(from Side) *Message {
	return &Message{From: from, Text: string(s.output), At: time.Now(), truncation: &truncationStats{
		messageBytes:       s.inputBytes,
		omittedTextBytes:   max(0, s.inputBytes-len(s.output)-s.binaryBytes),
		omittedBinaryBytes: s.binaryBytes,
	}}
}

// Write consumes the next chunk of the message. It never returns an error.
func (s *StreamTruncator) Write(chunk []byte) (int, error) {
	return s.WriteString(unsafe.String(unsafe.SliceData(chunk), len(chunk))) //nolint:gosec // chunk is neither modified nor retained
}

// WriteString is Write for a string.
func (s *StreamTruncator) WriteString(chunk string) (int, error) {
	// This runs on the relay path, so a panic must not propagate.
	defer func() { s.hasOverflowed = recover() != nil || s.hasOverflowed }()
	s.inputBytes += len(chunk)
	for i := 0; i < len(chunk) && !s.hasOverflowed; {
		if s.isInString {
			i += s.readString(chunk[i:])
		} else {
			s.readByte(chunk[i])
			i++
		}
	}
	return len(chunk), nil
}

// readByte consumes one byte outside a string.
func (s *StreamTruncator) readByte(c byte) {
	switch c {
	case ' ', '\n', '\r', '\t':
		return
	case '"':
		s.isInString = true
		s.stringOffset = len(s.output)
		s.stringBytes = 0
	case '{', '[':
		switch {
		case s.skipDepth > 0:
			s.skipDepth++
		case c == '[':
			s.commaCounts = append(s.commaCounts, 0)
		default:
			s.commaCounts = append(s.commaCounts, -1)
		}
	case '}', ']':
		s.skipDepth = max(0, s.skipDepth-1)
		if s.skipDepth == 0 && len(s.commaCounts) > 0 {
			s.commaCounts = s.commaCounts[:len(s.commaCounts)-1]
		}
	case ',':
		if s.skipDepth == 0 && len(s.commaCounts) > 0 {
			s.handleComma()
		}
	}
	if s.skipDepth == 0 {
		s.output = append(s.output, c)
		s.hasOverflowed = len(s.output) > maxOutputBytes || len(s.commaCounts) > rawjson.MaxDepth
	}
}

// handleComma appends a marker and skips the rest of the open container if the output exceeds its limit.
func (s *StreamTruncator) handleComma() {
	depth := len(s.commaCounts)
	limitBytes := 2*payloadBudgetBytes + max(0, outerLevelCount+1-depth)*outerReserveBytes
	marker := "," + truncate.MoreMembersJSON
	commaCount := &s.commaCounts[depth-1]
	if *commaCount >= 0 {
		marker = "," + truncate.MoreElementsJSON
		*commaCount++
		if *commaCount > 3 && depth > 1 {
			limitBytes = payloadBudgetBytes
		}
	}
	if len(s.output) > limitBytes {
		s.output = append(s.output, marker...)
		s.skipDepth = 1
	}
}

// readString consumes chunk up to the end of the open string, and returns the number of bytes consumed.
func (s *StreamTruncator) readString(chunk string) int {
	end := s.findClosingQuote(chunk)
	if s.skipDepth == 0 {
		remainingBytes := max(0, maxStringBytes+lookaheadBytes-s.stringBytes)
		s.output = append(s.output, chunk[:min(end, remainingBytes)]...)
	}
	s.stringBytes += end
	if end == len(chunk) {
		return end
	}
	s.isInString = false
	if s.skipDepth == 0 {
		s.closeString()
	}
	return end + 1
}

// findClosingQuote returns the offset of the open string's closing quote, or len(chunk).
func (s *StreamTruncator) findClosingQuote(chunk string) int {
	for start := 0; ; {
		end := len(chunk)
		quoteIndex := strings.IndexByte(chunk[start:], '"')
		if quoteIndex >= 0 {
			end = start + quoteIndex
		}
		backslashCount := end - start - len(strings.TrimRight(chunk[start:end], `\`))
		isEscaped := (backslashCount%2 == 1) != (s.isEscaped && backslashCount == end-start)
		s.isEscaped = isEscaped && end == len(chunk)
		if !isEscaped || end == len(chunk) {
			return end
		}
		stringEnd := rawjson.FindStringEnd(chunk, end)
		if stringEnd < len(chunk) {
			return stringEnd - 1
		}
		// Only the last byte can still close the string.
		start = max(end, strings.LastIndexByte(chunk[:len(chunk)-1], '"')) + 1
	}
}

// closeString ends the open string in output, truncating it or replacing binary data.
func (s *StreamTruncator) closeString() {
	content := s.output[s.stringOffset+1:]
	isText := s.isAfterTextKey
	s.isAfterTextKey = string(content) == "text"
	limitBytes := maxStringBytes
	if s.stringOffset > payloadBudgetBytes {
		limitBytes = mcpmessage.MaxNameBytes
	}
	mayBeBinary := !isText && s.stringBytes >= event.MinBinaryBytes
	if !mayBeBinary && s.stringBytes <= limitBytes {
		s.output = append(s.output, '"')
		return
	}
	text := rawjson.Unescape(string(content))
	if s.stringBytes > len(content) {
		// The last escape sequence may be incomplete, and unescaping may have consumed the lookahead.
		text = text[:len(text)-len(`\u000`)]
		limitBytes = min(limitBytes, len(text)-len(text)/8)
	}
	if mayBeBinary && event.IsBinary(text) {
		s.binaryBytes += s.stringBytes
		text = formatBinaryPlaceholder(s.stringBytes)
	}
	truncateString := mcpmessage.TruncateString
	if s.isInputMasked {
		truncateString = mcpmessage.TruncateMaskedString
	}
	s.output = rawjson.AppendQuoted(s.output[:s.stringOffset], truncateString(text, limitBytes))
}
