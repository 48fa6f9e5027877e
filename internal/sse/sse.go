// Package sse parses server-sent events incrementally, from chunks of any size and in bounded memory.
package sse

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
)

const (
	bom = "\uFEFF"
	// maxFieldBytes limits the length of every line other than a data line.
	maxFieldBytes = 4096
)

// DefaultRetry is the delay before a stream is resumed, unless the server sent a retry field.
const DefaultRetry = 100 * time.Millisecond

// Event is the block of lines before a blank line.
type Event struct {
	// Name is empty for the default, "message".
	Name string
	ID   string
	// Retry is the reconnection delay that the event sets, or 0.
	Retry time.Duration
	// Data is the data lines joined by "\n". It is empty when TooLarge is set.
	Data string
	// TooLarge is true if the data exceeded Parser.Limit.
	TooLarge bool
}

// IsMessage reports whether the event has the default name.
func (e Event) IsMessage() bool { return e.Name == "" || e.Name == "message" }

func (e Event) hasPayload() bool { return e.Data != "" || e.TooLarge }

// Parser reads one stream. Set its fields before the first call of Next.
type Parser struct {
	// Limit is the maximum number of data bytes that the parser retains for one event.
	Limit int
	// Overflow, if not nil, receives the complete data of each event that exceeds Limit.
	Overflow io.Writer

	event   Event
	data    strings.Builder
	hasData bool
	// line holds the current line, or only its field name while inData is true.
	line []byte
	// inData is true after the "data:" prefix of the current line.
	inData bool
	// skipSpace is true until the first byte of a data value, which is dropped if it is a space.
	skipSpace bool
	// skipLF is true after a CR, so that a CRLF split across chunks ends one line.
	skipLF bool
	// isPastBOM is true once a byte order mark can no longer occur.
	isPastBOM bool
}

// Next consumes chunk up to the end of the next event; n is the number of bytes consumed. If isComplete is
// false, n is len(chunk) and the event continues in the next chunk. A block without data, such as a comment,
// returns an Event with empty Data.
func (p *Parser) Next(chunk []byte) (event Event, n int, isComplete bool) {
	for n < len(chunk) {
		if p.skipLF {
			p.skipLF = false
			if chunk[n] == '\n' {
				n++
				continue
			}
		}
		end := findLineEnd(chunk[n:])
		p.appendToLine(chunk[n : n+end])
		n += end
		if n == len(chunk) {
			break
		}
		p.skipLF = chunk[n] == '\r'
		n++
		if p.skipLF && n < len(chunk) && chunk[n] == '\n' {
			p.skipLF = false
			n++
		}
		isBlank := p.endLine()
		if isBlank {
			return p.takeEvent(), n, true
		}
	}
	return Event{}, n, false
}

// Finish ends the stream, and returns its last event if the blank line after that is missing. The SSE
// specification discards such an event, but MCP clients accept it. Its data may be incomplete.
func (p *Parser) Finish() (event Event, isPresent bool) {
	if len(p.line) > 0 {
		p.endLine()
	}
	isPresent = p.hasData
	return p.takeEvent(), isPresent
}

// takeEvent returns the current event and starts the next.
func (p *Parser) takeEvent() Event {
	event := p.event
	event.Data = p.data.String()
	p.event = Event{}
	p.hasData = false
	p.data.Reset()
	return event
}

// MayHoldData reports whether the bytes consumed since the last event include, or may begin, data.
func (p *Parser) MayHoldData() bool { return p.hasData || len(p.line) > 0 }

// findLineEnd returns the offset of the first CR or LF, or len(text). It searches windows of doubling size, so
// that text with only one of the two is not scanned to its end for the other.
func findLineEnd(text []byte) int {
	windowBytes := 128
	for start := 0; start < len(text); windowBytes *= 2 {
		window := text[start:min(start+windowBytes, len(text))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
		start += windowBytes
	}
	return len(text)
}

// appendToLine appends fragment, which contains no line terminator, to the current line.
func (p *Parser) appendToLine(fragment []byte) {
	for !p.inData && len(fragment) > 0 && len(p.line) < len("data:") {
		p.line = append(p.line, fragment[0])
		fragment = fragment[1:]
		if !p.isPastBOM && string(p.line) == bom {
			p.line = p.line[:0]
			p.isPastBOM = true
		}
		if string(p.line) == "data:" {
			p.startData()
		}
	}
	if !p.inData {
		p.line = append(p.line, fragment[:min(len(fragment), maxFieldBytes-len(p.line))]...)
		return
	}
	if p.skipSpace && len(fragment) > 0 {
		fragment = bytes.TrimPrefix(fragment, []byte(" "))
		p.skipSpace = false
	}
	p.appendData(fragment)
}

func (p *Parser) startData() {
	if p.hasData {
		p.appendData([]byte("\n"))
	}
	p.hasData = true
	p.inData = true
	p.skipSpace = true
}

func (p *Parser) appendData(fragment []byte) {
	if !p.event.TooLarge && p.data.Len()+len(fragment) <= p.Limit {
		p.data.Grow(len(fragment)) // doubles the capacity; append would add only 25%
		p.data.Write(fragment)
		return
	}
	if p.Overflow != nil {
		_, _ = io.WriteString(p.Overflow, p.data.String())
		_, _ = p.Overflow.Write(fragment)
	}
	p.event.TooLarge = true
	p.data.Reset()
}

// endLine processes the current line and reports whether it was blank.
func (p *Parser) endLine() bool {
	name, value, _ := bytes.Cut(p.line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch {
	case string(p.line) == "data":
		p.startData()
	case string(name) == "event":
		p.event.Name = string(value)
	case string(name) == "id":
		p.event.ID = string(value)
	case string(name) == "retry":
		if milliseconds, err := strconv.ParseUint(string(value), 10, 32); err == nil {
			p.event.Retry = time.Duration(milliseconds) * time.Millisecond
		}
	}
	isBlank := len(p.line) == 0
	p.line = p.line[:0]
	p.inData = false
	p.isPastBOM = true
	return isBlank
}

// ReadEvents yields each event of r that has Data or an ID or is TooLarge, and then any error of r other than io.EOF.
// limit is the Parser.Limit. At EOF, the last event needs no blank line if its data is complete JSON.
func ReadEvents(r io.Reader, limit int) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		parser := Parser{Limit: limit}
		buffer := make([]byte, 16<<10)
		for {
			readBytes, err := r.Read(buffer)
			for chunk := buffer[:readBytes]; len(chunk) > 0; {
				event, n, _ := parser.Next(chunk)
				chunk = chunk[n:]
				if (event.hasPayload() || event.ID != "") && !yield(event, nil) {
					return
				}
			}
			if errors.Is(err, io.EOF) {
				event, _ := parser.Finish()
				if jsontext.Value(event.Data).IsValid() {
					yield(event, nil)
				}
				return
			}
			if err != nil {
				yield(Event{}, err)
				return
			}
		}
	}
}

// ReplaceData returns a copy of block, the bytes that Next consumed for one event, with its data lines
// replaced by data. Comments and other fields are unchanged.
func ReplaceData(block []byte, data string) []byte {
	output := make([]byte, 0, len(data)+128)
	if rest, found := bytes.CutPrefix(block, []byte(bom)); found {
		output = append(output, bom...)
		block = rest
	}
	for isDataWritten := false; len(block) > 0; {
		end := findLineEnd(block)
		next := min(end+1, len(block))
		if bytes.HasPrefix(block[end:], []byte("\r\n")) {
			next++
		}
		if name, _, _ := bytes.Cut(block[:end], []byte(":")); string(name) != "data" {
			output = append(output, block[:next]...)
		} else if !isDataWritten {
			isDataWritten = true
			for line := range strings.SplitSeq(data, "\n") {
				output = append(output, "data: "...)
				output = append(output, line...)
				output = append(output, block[end:next]...)
			}
		}
		block = block[next:]
	}
	return output
}
