// Package baseline reads and writes the file of pinned definitions, which the scanner and the enforcer share.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/atomicfile"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/asciijson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/textdiff"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const formatVersion = 1

// File is the stored list of the fingerprints of reviewed definitions.
type File struct {
	Version int   `json:"version"`
	Pins    []Pin `json:"pins"`
}

// Key identifies one pinned definition. Name is not unique: resources may share one.
type Key struct {
	Server string     `json:"server"`
	Kind   guard.Kind `json:"kind"`
	Name   string     `json:"name"`
	Hash   string     `json:"hash"`
}

// Pin is a Key with what a later comparison needs. A baseline of the first release has only the members of Key.
type Pin struct {
	Key
	CanonicalHash string `json:"canonical_hash,omitempty"`
	// IsApproved is set by mcpguard approve. The enforcer then accepts the definition despite its findings.
	IsApproved bool `json:"approved,omitzero"`
	// ErrorRules lists the rules of the error-level findings of a blocked definition before masking, joined by commas.
	ErrorRules string `json:"error_rules,omitempty"`
	// Definition has its credentials masked. It is only shown in diffs.
	Definition jsontext.Value `json:"definition,omitempty"`
}

// NewKey returns the key of a definition that server lists.
func NewKey(server string, definition guard.Definition) Key {
	return Key{server, definition.Kind, definition.Name, definition.ComputeFingerprint()}
}

// NewPin returns the pin of a definition that server lists.
func NewPin(server string, definition guard.Definition) Pin {
	return Pin{
		Key:           NewKey(server, definition),
		CanonicalHash: definition.ComputeCanonicalFingerprint(),
		Definition:    jsontext.Value(redact.GetBuiltin().MaskJSON(string(definition.JSON))),
	}
}

// GetDefinitionKey returns k without Hash.
func (k Key) GetDefinitionKey() Key { return Key{Server: k.Server, Kind: k.Kind, Name: k.Name} }

// GetListKey returns k without Name and Hash.
func (k Key) GetListKey() Key { return Key{Server: k.Server, Kind: k.Kind} }

// FormatDiff returns the unified diff of two definitions, either of which may be empty. It is not escaped.
func FormatDiff(pinned, listed jsontext.Value) string {
	return textdiff.FormatUnified("pinned", "listed", formatDefinition(pinned), formatDefinition(listed))
}

// formatDefinition returns one line for each member of definition, in the order of the keys.
func formatDefinition(definition jsontext.Value) string {
	if len(definition) == 0 {
		return ""
	}
	formatted := definition.Clone()
	// On an error the text stays as it is, which only makes the diff coarser.
	_ = formatted.Format(jsontext.WithIndent("  "), jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return string(formatted) + "\n"
}

// Load reads the file at path. A blank file is a baseline without pins.
func Load(path string) (*File, error) {
	content, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, pathErr.Err)
	}
	file := new(File)
	text := textenc.Decode(string(content))
	if strings.TrimSpace(text) == "" {
		return file, err
	}
	if err := json.Unmarshal([]byte(text), file, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("%s: not a baseline: %w", path, err)
	}
	if file.Version != formatVersion {
		return nil, fmt.Errorf("%s: not a baseline: version must be %d, got %d", path, formatVersion, file.Version)
	}
	return file, nil
}

// LoadOrEmpty is Load, except that a missing file is a baseline without pins.
func LoadOrEmpty(path string) (*File, error) {
	file, err := Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return new(File), nil
	}
	return file, err
}

// Save sorts the pins and replaces the file at path atomically.
func (f *File) Save(path string) error {
	slices.SortFunc(f.Pins, func(x, y Pin) int {
		return cmp.Or(cmp.Compare(x.Server, y.Server), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Hash, y.Hash))
	})
	var content bytes.Buffer
	if err := asciijson.Write(&content, File{Version: formatVersion, Pins: f.Pins}); err != nil {
		return err
	}
	return atomicfile.Write(path, content.Bytes(), 0o644) // the file is meant for version control
}
