package fingerprint

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	keyFileName = "key.pem"
	// keyBlockType makes the private-key rule mask the key if an MCP tool reads the file.
	keyBlockType = "FINGERPRINT PRIVATE KEY"
)

// A rootKey is the random key of one state directory.
type rootKey [32]byte

func generateKey() (key rootKey) {
	_, _ = rand.Read(key[:]) // never fails
	return key
}

// loadOrCreateKey returns the key in directory. If there is none, it stores newKey. Concurrent callers get the same key.
func loadOrCreateKey(directory string, newKey rootKey) (rootKey, error) {
	path := filepath.Join(directory, keyFileName)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKeyFile(path, newKey); err != nil && !errors.Is(err, fs.ErrExist) {
			return newKey, statedir.WrapWriteError(err)
		}
		content, err = os.ReadFile(path)
	}
	if err != nil {
		return newKey, err
	}
	block, _ := pem.Decode([]byte(textenc.Decode(string(content))))
	if block == nil || len(block.Bytes) != len(newKey) {
		return newKey, fmt.Errorf("%s is not a valid key file; delete it and restart", path)
	}
	_ = os.Chmod(path, 0o600) // a copy may have lost its mode; a read-only mount keeps it
	return rootKey(block.Bytes), nil
}

// createKeyFile links a complete temporary file to path, so that no process reads a partial key or replaces a key.
func createKeyFile(path string, key rootKey) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	err = errors.Join(pem.Encode(file, &pem.Block{Type: keyBlockType, Bytes: key[:]}), file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return os.Link(file.Name(), path)
}

func (key rootKey) deriveKey(purpose string) []byte {
	derived, _ := hkdf.Expand(sha256.New, key[:], purpose, sha256.Size) // fails only for an excessive length
	return derived
}

func (key rootKey) newEntryCipher() cipher.AEAD {
	block, _ := aes.NewCipher(key.deriveKey("entries")) // fails only for an invalid key length
	aead, _ := cipher.NewGCMWithRandomNonce(block)      // fails only for a cipher other than AES
	return aead
}

// A hasher computes the keyed hashes of secrets. It is safe for concurrent use.
type hasher struct {
	// anchorMultiplier is the odd multiplier of a multiply-shift hash.
	anchorMultiplier uint64
	macPool          sync.Pool
}

type macState struct {
	mac    hash.Hash
	buffer [1024]byte
}

func newHasher(key rootKey) *hasher {
	h := &hasher{anchorMultiplier: binary.BigEndian.Uint64(key.deriveKey("anchors")) | 1}
	macKey := key.deriveKey("fingerprints")
	h.macPool.New = func() any { return &macState{mac: hmac.New(sha256.New, macKey)} }
	return h
}

func (h *hasher) computeFingerprint(secret string) Fingerprint {
	state := h.macPool.Get().(*macState)
	defer h.macPool.Put(state)
	state.mac.Reset()
	for secret != "" {
		chunkBytes := copy(state.buffer[:], secret)
		state.mac.Write(state.buffer[:chunkBytes])
		secret = secret[chunkBytes:]
	}
	return Fingerprint(binary.BigEndian.Uint64(state.mac.Sum(state.buffer[:0])))
}
