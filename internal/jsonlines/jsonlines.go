// Package jsonlines prepares JSON Lines files for appending after an interrupted write.
package jsonlines

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"io/fs"
	"os"
)

const searchBufferBytes = 64 << 10

// RepairLastLine makes the file at path end at a line boundary, so that the next append starts a line of
// its own. An unterminated last line gets a newline if it is valid JSON, and is removed otherwise. A
// missing file is not an error.
func RepairLastLine(path string) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	sizeBytes, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	lineOffset, err := findLastLine(file, sizeBytes)
	if err != nil || lineOffset == sizeBytes {
		return err
	}
	line := make([]byte, sizeBytes-lineOffset)
	if _, err := file.ReadAt(line, lineOffset); err != nil {
		return err
	}
	if !jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return file.Truncate(lineOffset)
	}
	_, err = file.WriteString("\n")
	return err
}

// findLastLine returns the offset after the last newline before endOffset, or 0 if there is none.
func findLastLine(file *os.File, endOffset int64) (int64, error) {
	buffer := make([]byte, searchBufferBytes)
	for endOffset > 0 {
		startOffset := max(endOffset-searchBufferBytes, 0)
		chunk := buffer[:endOffset-startOffset]
		if _, err := file.ReadAt(chunk, startOffset); err != nil {
			return 0, err
		}
		index := bytes.LastIndexByte(chunk, '\n')
		if index >= 0 {
			return startOffset + int64(index) + 1, nil
		}
		endOffset = startOffset
	}
	return 0, nil
}
