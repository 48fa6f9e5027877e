// Package asciijson writes JSON in which no character is invisible.
package asciijson

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"unicode/utf16"
)

// Write writes value as indented JSON with all non-ASCII characters escaped, so that strings
// keep their exact value and no invisible character is written to a terminal.
func Write[T any](w io.Writer, value T) error {
	encoded, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	writer := bufio.NewWriter(w)
	for _, r := range string(encoded) + "\n" {
		if r <= '~' {
			_ = writer.WriteByte(byte(r)) // Flush returns the error
			continue
		}
		for _, codeUnit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(writer, `\u%04x`, codeUnit)
		}
	}
	return writer.Flush()
}
