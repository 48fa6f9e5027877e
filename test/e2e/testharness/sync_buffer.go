package testharness

import (
	"bytes"
	"sync"
)

// SyncBuffer collects a process's output while a test reads it.
type SyncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *SyncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *SyncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
