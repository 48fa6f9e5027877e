package pins

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	formatVersion    = 1
	fileExtension    = ".json"
	tempFilePattern  = "*.tmp"
	staleTempFileAge = time.Minute
)

// reportedFileID is the ID of the file of delivered finding keys. Every other ID is a server digest.
var reportedFileID Digest

// pinFile is the stored format. A server's file has Definitions, and the file reportedFileID has Reported.
type pinFile struct {
	Version     int                `json:"version"`
	Definitions map[Digest]history `json:"definitions,omitempty"`
	Reported    []Digest           `json:"reported,omitempty"`
}

func formatFileName(id Digest) string {
	if id == reportedFileID {
		return "reported" + fileExtension
	}
	return id.String() + fileExtension
}

func parseFileName(name string) (id Digest, isPinFile bool) {
	if name == formatFileName(reportedFileID) {
		return reportedFileID, true
	}
	err := id.UnmarshalText([]byte(strings.TrimSuffix(name, fileExtension)))
	return id, err == nil
}

// loadFiles loads every readable pin file in directoryPath, and renames invalid ones to *.corrupt.
func (s *Store) loadFiles(directoryPath string) error {
	entries, err := os.ReadDir(directoryPath)
	loadErrors := []error{err}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range entries {
		path := filepath.Join(directoryPath, entry.Name())
		id, isPinFile := parseFileName(entry.Name())
		if !isPinFile {
			removeStaleTempFile(path, entry)
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			loadErrors = append(loadErrors, err)
		} else if err := s.decodeFile(id, content); err != nil {
			loadErrors = append(loadErrors, fmt.Errorf("invalid pin file %s, renaming it to *.corrupt: %w", path, err), os.Rename(path, path+".corrupt"))
		}
	}
	return errors.Join(loadErrors...)
}

// removeStaleTempFile removes a temporary file left by a killed process. A file newer than
// staleTempFileAge may belong to a running process, and is kept.
func removeStaleTempFile(path string, entry fs.DirEntry) {
	isTemp, _ := filepath.Match(tempFilePattern, entry.Name())
	info, err := entry.Info()
	if isTemp && err == nil && time.Since(info.ModTime()) > staleTempFileAge {
		_ = os.Remove(path)
	}
}

func (s *Store) decodeFile(id Digest, content []byte) error {
	var stored pinFile
	if err := json.Unmarshal(content, &stored); err != nil {
		return err
	}
	if stored.Version != formatVersion {
		return fmt.Errorf("version must be %d, got %d", formatVersion, stored.Version)
	}
	for _, key := range stored.Reported {
		s.reported.Add(key, struct{}{})
	}
	nodeCount := 0
	for _, versions := range stored.Definitions {
		if slices.Contains(versions, nil) {
			return errors.New("definitions must not contain a null version")
		}
		nodeCount += versions.countNodes()
	}
	if nodeCount > 0 {
		server := s.getOrCreateServer(id)
		server.definitions = stored.Definitions
		s.addNodes(server, nodeCount)
	}
	return nil
}

// encodeFile returns nil if id is an evicted server.
func (s *Store) encodeFile(id Digest) ([]byte, error) {
	if id == reportedFileID {
		return json.Marshal(pinFile{Version: formatVersion, Reported: s.ListReportedKeys()})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	server, ok := s.servers.Peek(id)
	if !ok {
		return nil, nil
	}
	return json.Marshal(pinFile{Version: formatVersion, Definitions: server.definitions}, json.Deterministic(true))
}

// saveDirtyFiles writes the dirty files to directory, below the state directory. A file that fails stays dirty.
func (s *Store) saveDirtyFiles(directory []string) error {
	s.mu.Lock()
	dirty := s.dirty
	s.dirty = map[Digest]bool{}
	s.mu.Unlock()
	if len(dirty) == 0 {
		return nil
	}
	directoryPath, err := statedir.CreateDirectory(directory...)
	if err == nil {
		maps.DeleteFunc(dirty, func(id Digest, _ bool) bool {
			saveErr := s.saveFile(directoryPath, id)
			if saveErr != nil {
				err = statedir.WrapWriteError(saveErr)
			}
			return saveErr == nil
		})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range dirty {
		if id == reportedFileID || s.servers.Contains(id) {
			s.dirty[id] = true
		}
	}
	return err
}

func (s *Store) saveFile(directoryPath string, id Digest) error {
	path := filepath.Join(directoryPath, formatFileName(id))
	content, err := s.encodeFile(id)
	if err != nil {
		return err
	}
	if content == nil {
		_ = os.Remove(path) // it may never have been written
		return nil
	}
	tempFile, err := os.CreateTemp(directoryPath, tempFilePattern)
	if err != nil {
		return err
	}
	defer os.Remove(tempFile.Name())
	_, err = tempFile.Write(content)
	if err := errors.Join(err, tempFile.Sync(), tempFile.Close()); err != nil {
		return err
	}
	return os.Rename(tempFile.Name(), path)
}
