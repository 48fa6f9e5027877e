// Package deadletter keeps the items that one pipeline rejected, as a file with one OTLP/JSON document on each line.
package deadletter

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	fileName = "dead-letter.jsonl"
	// replayMarkerName is the file that an operator creates to request a replay.
	replayMarkerName = "replay"
)

var (
	// ErrFull means that the file has reached its size limit.
	ErrFull = errors.New("the dead-letter file has reached max_dead_letter_bytes")
	// ErrUndecodable means that an item is not valid OTLP.
	ErrUndecodable = errors.New("the item is not valid OTLP")
)

// File is safe for concurrent use. It is opened for each operation, so an operator can move or delete it.
type File struct {
	directory string
	signal    otlpwire.Signal
	maxBytes  int64

	mu sync.Mutex
	// lineCount is valid while the file's size is countedBytes.
	lineCount    int64
	countedBytes int64
}

// New returns the dead-letter file in directory. It does not create it.
func New(directory string, signal otlpwire.Signal, maxBytes int64) *File {
	return &File{directory: directory, signal: signal, maxBytes: maxBytes}
}

// GetPath returns the path of the file.
func (f *File) GetPath() string { return filepath.Join(f.directory, fileName) }

func (f *File) getMarkerPath() string { return filepath.Join(f.directory, replayMarkerName) }

func (f *File) getBytes() int64 {
	info, err := os.Stat(f.GetPath())
	if err != nil {
		return 0
	}
	return info.Size()
}

// Append adds item, and returns once it is durable.
func (f *File) Append(item otlpwire.Payload) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	fileBytes := f.getBytes()
	if fileBytes >= f.maxBytes {
		return ErrFull
	}
	line, err := f.signal.FormatJSON(item)
	if err != nil {
		return errors.Join(ErrUndecodable, err)
	}
	line = append(line, '\n')
	file, err := journal.OpenFile(f.GetPath(), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer file.Close()
	if hasTornLine(file, fileBytes) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.WriteAt(line, fileBytes)
	if err := errors.Join(err, file.Sync(), journal.SyncDirectory(f.directory)); err != nil {
		return errors.Join(err, file.Truncate(fileBytes))
	}
	if f.countedBytes == fileBytes {
		f.countedBytes += int64(len(line))
		f.lineCount++
	}
	return nil
}

func hasTornLine(file journal.File, fileBytes int64) bool {
	lastByte := make([]byte, 1)
	_, err := file.ReadAt(lastByte, fileBytes-1)
	return err == nil && lastByte[0] != '\n'
}

// Count returns the number of dead letters.
func (f *File) Count() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.getBytes() != f.countedBytes {
		content, _ := os.ReadFile(f.GetPath()) // a missing file has no lines
		f.countedBytes = int64(len(content))
		f.lineCount = 0
		for line := range bytes.Lines(content) {
			if len(bytes.TrimSpace(line)) > 0 {
				f.lineCount++
			}
		}
	}
	return f.lineCount
}

// ReplayResult describes a replay.
type ReplayResult struct {
	ItemCount int
	// InvalidLineCount is the number of lines that hold no OTLP/JSON item of the signal. They stay in the file.
	InvalidLineCount int
}

// IsReplayRequested reports whether the replay marker exists.
func (f *File) IsReplayRequested() bool {
	_, err := os.Stat(f.getMarkerPath())
	return err == nil
}

// Replay passes the dead letters to store, which must make them durable, and then removes them and the marker.
func (f *File) Replay(store func([]otlpwire.Payload) error) (ReplayResult, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	content, err := os.ReadFile(f.GetPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ReplayResult{}, err
	}
	payloads, invalidLines := f.parseDocuments(textenc.Decode(string(content)))
	result := ReplayResult{InvalidLineCount: strings.Count(invalidLines, "\n")}
	for _, payload := range payloads {
		result.ItemCount += payload.ItemCount
	}
	if len(payloads) == 0 {
		return result, os.Remove(f.getMarkerPath())
	}
	if err := store(payloads); err != nil {
		return ReplayResult{}, err
	}
	return result, errors.Join(f.replaceContent([]byte(invalidLines)), os.Remove(f.getMarkerPath()))
}

// parseDocuments returns the documents in text, which an editor may have indented, and the lines that start none.
func (f *File) parseDocuments(text string) (payloads []otlpwire.Payload, invalidLines string) {
	var invalid strings.Builder
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		document, _ := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true)).ReadValue() // ParseJSON rejects nil
		payload, err := f.signal.ParseJSON(document)
		if err == nil && payload.ItemCount > 0 {
			payloads = append(payloads, payload)
			text = text[len(document):]
			continue
		}
		line, remainder, _ := strings.Cut(text, "\n")
		invalid.WriteString(line + "\n")
		text = remainder
	}
	return payloads, invalid.String()
}

func (f *File) replaceContent(content []byte) error {
	if len(content) == 0 {
		return os.Remove(f.GetPath())
	}
	return journal.ReplaceFile(f.GetPath(), content)
}
