package sse

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var streamCases = map[string]struct {
	text     string
	expected []Event
}{
	"LF":                 {"event: message\nid: 7\ndata: a\n\ndata: b\n\n", []Event{{Name: "message", ID: "7", Data: "a"}, {Data: "b"}}},
	"CRLF":               {"data: a\r\ndata: b\r\n\r\ndata: c\r\n\r\n", []Event{{Data: "a\nb"}, {Data: "c"}}},
	"lone CR":            {"id:1\rdata: a\r\rdata: b\r\r", []Event{{ID: "1", Data: "a"}, {Data: "b"}}},
	"leading space":      {"data:a\n\ndata:  b\n\n", []Event{{Data: "a"}, {Data: " b"}}},
	"comments":           {": data: x\n\n:\ndata: a\n: b\nretry: 5\ndatas: c\n\n", []Event{{Data: "a", Retry: 5 * time.Millisecond}}},
	"empty data":         {"id: 1\ndata:\n\ndata\ndata: a\n\n", []Event{{ID: "1"}, {Data: "\na"}}},
	"BOM":                {bom + "data: ñ\n\n", []Event{{Data: "ñ"}}},
	"incomplete event":   {"data: a\n\ndata: b\n", []Event{{Data: "a"}}},
	"oversized data":     {"id: 2\ndata: 0123456789\ndata: 0123456789\n\ndata: a\n\n", []Event{{ID: "2", TooLarge: true}, {Data: "a"}}},
	"oversized comment":  {":" + strings.Repeat("x", 3*maxFieldBytes) + "\ndata: a\n\n", []Event{{Data: "a"}}},
	"no last blank line": {"data: a\n\ndata: {}\n", []Event{{Data: "a"}, {Data: "{}"}}},
	"no last newline":    {"data: {}\r\nid: 3", []Event{{ID: "3", Data: "{}"}}},
}

func collectEvents(t *testing.T, r io.Reader, limit int) (events []Event) {
	for event, err := range ReadEvents(r, limit) {
		require.NoError(t, err)
		events = append(events, event)
	}
	return events
}

func TestReadEvents(t *testing.T) {
	for name, stream := range streamCases {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, stream.expected, collectEvents(t, strings.NewReader(stream.text), 16))
			assert.Equal(t, stream.expected, collectEvents(t, iotest.OneByteReader(strings.NewReader(stream.text)), 16))
		})
	}
}

func TestReadEventsReaderError(t *testing.T) {
	readErr := errors.New("broken")
	var errs []error
	for _, err := range ReadEvents(io.MultiReader(strings.NewReader("data: a\n\n"), iotest.ErrReader(readErr)), 16) {
		errs = append(errs, err)
	}
	assert.Equal(t, []error{nil, readErr}, errs)
}

func TestParserOverflow(t *testing.T) {
	var overflow strings.Builder
	parser := Parser{Limit: 4, Overflow: &overflow}
	for chunk := range slices.Chunk([]byte("data: abc\ndata: defgh\n"), 3) {
		parser.Next(chunk)
	}
	event, n, isComplete := parser.Next([]byte("\ndata"))
	assert.Equal(t, Event{TooLarge: true}, event)
	assert.Equal(t, 1, n)
	assert.True(t, isComplete)
	assert.Equal(t, "abc\ndefgh", overflow.String())
}

func TestReplaceData(t *testing.T) {
	block := ": hi\r\nevent: message\r\ndata:a\r\nid: 4\r\ndata: b\r\nretry: 10\r\n\r\n"
	assert.Equal(t, ": hi\r\nevent: message\r\ndata: x\r\ndata: y\r\nid: 4\r\nretry: 10\r\n\r\n",
		string(ReplaceData([]byte(block), "x\ny")))
}

func FuzzChunkBoundaries(f *testing.F) {
	for _, stream := range streamCases {
		f.Add(stream.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, collectEvents(t, strings.NewReader(text), 64), collectEvents(t, iotest.OneByteReader(strings.NewReader(text)), 64))
	})
}
