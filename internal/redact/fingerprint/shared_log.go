package fingerprint

import (
	"bytes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	segmentSuffix = ".log"
	// endLine ends a segment. Lines after it are ignored, so their writers repeat them in the next segment.
	endLine = "end"
	// maxLineBytes exceeds the length of an encoded entry.
	maxLineBytes    = 256
	readBufferBytes = 32 << 10
)

// A sharedLog exchanges entries between processes without a lock, so that a stopped process cannot block an MCP call.
// It is a sequence of numbered segment files that every process appends to and reads. Each line is one entry,
// encrypted and in Base64; any other line is skipped. The last two segments are kept.
type sharedLog struct {
	directory string
	aead      cipher.AEAD
	// onEntry receives each entry that is read, including those of this process.
	onEntry func(entry)

	// The remaining fields describe the current segment.
	number         uint64
	reader, writer *os.File
	readOffset     int64
	// buffer holds the incomplete last line.
	buffer    []byte
	lineCount int
	// firstSeenAt is the seenAt of the first entry, or 0.
	firstSeenAt int64
}

func openSharedLog(directory string, key rootKey, onEntry func(entry)) (*sharedLog, error) {
	l := &sharedLog{directory: directory, aead: key.newEntryCipher(), onEntry: onEntry, buffer: make([]byte, 0, readBufferBytes)}
	return l, l.openNextSegment()
}

func (l *sharedLog) getSegmentPath(number uint64) string {
	return filepath.Join(l.directory, strconv.FormatUint(number, 10)+segmentSuffix)
}

// listSegments returns the numbers of the segments in ascending order.
func (l *sharedLog) listSegments() (numbers []uint64) {
	files, _ := os.ReadDir(l.directory) // opening a segment reports the error
	for _, file := range files {
		number, err := strconv.ParseUint(strings.TrimSuffix(file.Name(), segmentSuffix), 10, 63)
		if err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// openNextSegment opens the first segment after the current one, which it creates if there is none.
func (l *sharedLog) openNextSegment() (err error) {
	l.close()
	l.number++
	numbers := l.listSegments()
	position, _ := slices.BinarySearch(numbers, l.number)
	if position < len(numbers) {
		l.number = numbers[position]
	}
	for _, obsolete := range numbers[:max(0, position-1)] {
		_ = os.Remove(l.getSegmentPath(obsolete)) // another process may have removed it
	}
	l.buffer = l.buffer[:0]
	l.readOffset = 0
	l.lineCount = 0
	l.firstSeenAt = 0
	l.writer, err = os.OpenFile(l.getSegmentPath(l.number), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	l.reader, err = os.Open(l.writer.Name())
	return err
}

func (l *sharedLog) close() {
	_ = l.reader.Close() // Close accepts a nil file
	_ = l.writer.Close()
}

// readEntries passes the entries that were appended since the last call to onEntry. If there are none, it makes one system call.
func (l *sharedLog) readEntries() error {
	// Seeking is the cheapest way to get the size. The writer appends, so its position is unused.
	if sizeBytes, err := l.writer.Seek(0, io.SeekEnd); err == nil && sizeBytes == l.readOffset {
		return nil
	}
	for {
		free := l.buffer[len(l.buffer):cap(l.buffer)]
		readBytes, err := l.reader.Read(free)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		l.readOffset += int64(readBytes)
		hasEnded := l.parseLines(l.buffer[:len(l.buffer)+readBytes])
		if hasEnded {
			if err := l.openNextSegment(); err != nil {
				return err
			}
		} else if readBytes < len(free) {
			return nil
		}
	}
}

// parseLines consumes the complete lines of data, and reports whether one of them is endLine.
func (l *sharedLog) parseLines(data []byte) bool {
	for {
		line, rest, isComplete := bytes.Cut(data, []byte("\n"))
		if !isComplete {
			l.buffer = append(l.buffer[:0], line[:min(len(line), maxLineBytes)]...)
			return false
		}
		data = rest
		line = bytes.TrimSpace(line)
		if string(line) == endLine {
			return true
		}
		if len(line) > 0 {
			l.lineCount++
			l.parseEntry(line)
		}
	}
}

func (l *sharedLog) parseEntry(line []byte) {
	ciphertext, err := base64.RawStdEncoding.AppendDecode(nil, line)
	if err != nil {
		return
	}
	plaintext, err := l.aead.Open(ciphertext[:0], nil, ciphertext, nil)
	if err != nil || len(plaintext) != encodedEntryBytes {
		return
	}
	e := decodeEntry([encodedEntryBytes]byte(plaintext))
	if l.firstSeenAt == 0 {
		l.firstSeenAt = e.seenAt
	}
	l.onEntry(e)
}

// appendEntries returns once every other process can read entries.
func (l *sharedLog) appendEntries(entries []entry) error {
	lines := make([]byte, 0, len(entries)*maxLineBytes/2)
	lines = append(lines, '\n') // terminates a partial line that a failed write left
	for _, e := range entries {
		plaintext := e.appendBinary(make([]byte, 0, encodedEntryBytes+l.aead.Overhead()))
		ciphertext := l.aead.Seal(plaintext[:0], nil, plaintext, nil) //nolint:gosec // aead generates a random nonce
		lines = base64.RawStdEncoding.AppendEncode(lines, ciphertext)
		lines = append(lines, '\n')
	}
	for {
		number := l.number
		if err := l.writeLines(lines); err != nil {
			return err
		}
		if l.number == number {
			break
		}
	}
	if l.lineCount >= MaxSecrets {
		return l.endSegment()
	}
	return nil
}

func (l *sharedLog) writeLines(lines []byte) error {
	_, err := l.writer.Write(lines)
	return errors.Join(err, l.readEntries())
}

func (l *sharedLog) endSegment() error { return l.writeLines([]byte("\n" + endLine + "\n")) }

// repairPosition reads all entries, and leaves a segment that was deleted or has lost its endLine.
func (l *sharedLog) repairPosition() error {
	for {
		numbers := l.listSegments()
		if err := l.readEntries(); err != nil {
			return err
		}
		hasSuccessor := len(numbers) > 0 && numbers[len(numbers)-1] > l.number
		if !hasSuccessor && l.isSegmentIntact() {
			return nil
		}
		if err := l.openNextSegment(); err != nil {
			return err
		}
	}
}

// isSegmentIntact reports whether the current segment has been neither replaced nor truncated.
func (l *sharedLog) isSegmentIntact() bool {
	linked, linkedErr := os.Stat(l.reader.Name())
	opened, openedErr := l.reader.Stat()
	return errors.Join(linkedErr, openedErr) == nil && os.SameFile(linked, opened) && opened.Size() >= l.readOffset
}

// removeExpired deletes the segments that were last written before cutoff, and ends the current one if it started before cutoff.
func (l *sharedLog) removeExpired(cutoff time.Time) error {
	for _, number := range l.listSegments() {
		info, err := os.Stat(l.getSegmentPath(number))
		if err == nil && number < l.number && info.ModTime().Before(cutoff) {
			_ = os.Remove(l.getSegmentPath(number)) // another process may have removed it
		}
	}
	if l.firstSeenAt != 0 && l.firstSeenAt < cutoff.Unix() {
		return l.endSegment()
	}
	return nil
}
