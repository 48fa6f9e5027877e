// Package clientconfig finds, reads and edits the files in which MCP clients list their servers: JSON,
// JSON with comments, and TOML. An edit keeps every byte that it does not need to change.
package clientconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/atomicfile"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const maxFileBytes = 64 << 20

// File is a parsed configuration file.
type File struct {
	Path    string
	Servers []Server

	// content is the file as stored, and text its decoded form, to which all offsets refer.
	content, text string
	isTOML        bool
}

// Load reads the file at path. An error may quote a literal of the file, so mask it before printing.
func Load(path string) (*File, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, content)
}

// Parse parses content as TOML if path ends in .toml, and else as JSON. An empty file has no servers.
func Parse(path, content string) (*File, error) {
	file := &File{Path: path, content: content, text: textenc.Decode(content), isTOML: strings.EqualFold(filepath.Ext(path), ".toml")}
	parseText := parseJSON
	if file.isTOML {
		parseText = parseTOML
	}
	root, err := parseText(file.text)
	if err != nil {
		return nil, err
	}
	file.Servers = listServers(root)
	return file, nil
}

// GetText returns the decoded text of the file.
func (f *File) GetText() string { return f.text }

// ApplyEdits returns the file with edits applied, in its original encoding. It writes nothing.
func (f *File) ApplyEdits(edits []Edit) (*File, error) {
	var text strings.Builder
	copiedOffset := 0
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(a.start, b.start) }) {
		text.WriteString(f.text[copiedOffset:edit.start])
		text.WriteString(edit.replacement)
		copiedOffset = edit.end
	}
	text.WriteString(f.text[copiedOffset:])

	if unedited, err := textenc.EncodeLike(f.content, f.text); err != nil || unedited != f.content {
		return nil, errors.New("the file has bytes that are invalid in its encoding; save it as UTF-8")
	}
	content, err := textenc.EncodeLike(f.content, text.String())
	if err != nil {
		return nil, err
	}
	edited, err := Parse(f.Path, content)
	if err != nil {
		return nil, fmt.Errorf("the edit would make the file invalid: %w", err)
	}
	return edited, nil
}

// Replace writes edited in place of f atomically, unless another program has changed the file since Load.
func (f *File) Replace(edited *File) error {
	content, err := readFile(f.Path)
	if err != nil {
		return err
	}
	if content != f.content {
		return errors.New("another program changed the file meanwhile; run the command again")
	}
	return atomicfile.Write(f.Path, []byte(edited.content), 0o600)
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", cmp.Or(errors.Unwrap(err), err) // callers print the path
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("the file exceeds %d MiB", maxFileBytes>>20)
	}
	return string(content), cmp.Or(errors.Unwrap(err), err)
}
