package proxy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
)

const (
	// serverNamesDirectory is below the state directory, and has one file for each upstream URL.
	serverNamesDirectory = "server-names"
	// maxStoredServers bounds the server paths of one upstream.
	maxStoredServers = 256
)

// serverNameStore is the observer.IdentityStore of one upstream. The clients of a stateless server do not repeat the
// handshake after a collector restart, so the server does not report its name again.
type serverNameStore struct {
	fileName string
	link     *downstream.Link
	// changes signals that identities differs from the file.
	changes chan struct{}

	mu sync.Mutex
	// identities is keyed by the hash of the server path, which may contain a secret.
	identities map[string]observer.Identity
}

func hashLocation(location string) string {
	digest := sha256.Sum256([]byte(location))
	return hex.EncodeToString(digest[:16])
}

func loadServerNames(upstreamURL string, link *downstream.Link) *serverNameStore {
	s := &serverNameStore{fileName: hashLocation(upstreamURL) + ".json", link: link, changes: make(chan struct{}, 1), identities: map[string]observer.Identity{}}
	if err := s.readFile(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		link.GetLogger().Warn("The proxy cannot read a server's stored name, and waits for the server to report it", zap.String("file", s.fileName), zap.Error(err))
	}
	return s
}

// LoadIdentity implements observer.IdentityStore.
func (s *serverNameStore) LoadIdentity(serverPath string) observer.Identity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.identities[hashLocation(serverPath)]
}

// StoreIdentity implements observer.IdentityStore.
func (s *serverNameStore) StoreIdentity(serverPath string, identity observer.Identity) {
	key := hashLocation(serverPath)
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, exists := s.identities[key]
	if stored == identity {
		return
	}
	if !exists && len(s.identities) >= maxStoredServers {
		for arbitraryKey := range s.identities {
			delete(s.identities, arbitraryKey)
			break
		}
	}
	s.identities[key] = identity
	select {
	case s.changes <- struct{}{}:
	default:
	}
}

// saveChanges writes the file after each change, so that no call waits for the disk. It returns once ctx is done
// and the last change is written.
func (s *serverNameStore) saveChanges(ctx context.Context) {
	for ctx.Err() == nil || len(s.changes) > 0 {
		select {
		case <-s.changes:
			if err := s.writeFile(); err != nil {
				s.link.GetLogger().Warn("The proxy cannot store a server's name for the next start; set server_name", zap.Error(err))
			}
		case <-ctx.Done():
		}
	}
}

func (s *serverNameStore) readFile() error {
	path, err := statedir.ResolvePath(serverNamesDirectory, s.fileName)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var stored map[string]observer.Identity
	err = json.Unmarshal([]byte(textenc.Decode(string(content))), &stored)
	maps.Copy(s.identities, stored)
	return err
}

func (s *serverNameStore) writeFile() error {
	s.mu.Lock()
	content, marshalErr := json.Marshal(s.identities)
	s.mu.Unlock()
	directory, err := statedir.CreateDirectory(serverNamesDirectory)
	if err = errors.Join(marshalErr, err); err != nil {
		return err
	}
	path := filepath.Join(directory, s.fileName)
	if err := os.WriteFile(path+".tmp", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}
