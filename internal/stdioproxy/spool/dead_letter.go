package spool

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// deadLetterFileName is the file, beside the segments, of the lines that the destination rejected.
// Renaming it to a name with segmentSuffix queues them again.
const deadLetterFileName = "dead-letters.ndjson"

// getMaxDeadLetterBytes returns the size limit of the dead-letter file, which is additional to MaxBytes.
func (s *Spool) getMaxDeadLetterBytes() int64 { return s.config.MaxBytes / 4 }

// WriteDeadLetter durably stores line, which ends with a newline, and returns the path of the
// dead-letter file. A full file is an error: nothing in it is overwritten. It must be called from the
// deliver function of Drain.
func (s *Spool) WriteDeadLetter(line []byte) (path string, err error) {
	directory, err := s.createDirectory()
	if err != nil {
		return "", err
	}
	path = filepath.Join(directory, deadLetterFileName)
	digest := sha256.Sum256(line)
	if s.deadLetterDigests[digest] {
		return path, nil
	}
	if err := s.appendDeadLetter(path, line); err != nil {
		return "", err
	}
	s.deadLetterDigests[digest] = true
	return path, s.syncDirectory(directory)
}

func (s *Spool) appendDeadLetter(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return statedir.WrapWriteError(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size()+int64(len(line)) > s.getMaxDeadLetterBytes() {
		return fmt.Errorf("%s reached its limit of %d bytes; replay or delete it", path, s.getMaxDeadLetterBytes())
	}
	if endsInPartialLine(file, info.Size()) {
		line = append([]byte{'\n'}, line...)
	}
	if _, err := file.Write(line); err != nil {
		return statedir.WrapWriteError(err)
	}
	return s.syncFile(file)
}

func endsInPartialLine(file *os.File, sizeBytes int64) bool {
	var lastByte [1]byte
	_, err := file.ReadAt(lastByte[:], sizeBytes-1)
	return err == nil && lastByte[0] != '\n'
}
