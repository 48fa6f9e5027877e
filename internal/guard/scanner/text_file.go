package scanner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 30

// readText returns the content of r as UTF-8. Unlike textenc.Decode, it replaces invalid bytes with
// U+FFFD if there is no byte order mark. The fingerprints in baselines and waivers depend on that.
func readText(r io.Reader) (string, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	var text strings.Builder
	sizeBytes, err := io.Copy(&text, io.LimitReader(decoded, maxFileBytes+1))
	if sizeBytes > maxFileBytes {
		return "", fmt.Errorf("file size exceeds the limit of %d MiB", maxFileBytes>>20)
	}
	return text.String(), err
}

// readFile returns the text of the file at path. Its errors omit path, which the caller adds.
func readFile(path string) (text string, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		text, err = readText(file)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return text, err
}
