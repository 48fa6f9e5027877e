package eventpayload

import (
	"math"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// maxRetainedBytes is the size above which the oldest payloads are evicted. The newest is always kept.
	maxRetainedBytes = 64 << 20
	// entryOverheadBytes estimates the memory of a cacheEntry and its cached result, apart from the body.
	entryOverheadBytes = 512
	// maxRetainedAge exceeds the timeout of any practical batch processor.
	maxRetainedAge = 2 * time.Minute
)

var retained = newCache()

// A cache holds payloads in the order of their addition.
type cache struct {
	mu        sync.Mutex
	entries   *simplelru.LRU[string, cacheEntry]
	sizeBytes int
	// isSweepScheduled is true while a timer is pending that calls removeExpired.
	isSweepScheduled bool
}

type cacheEntry struct {
	// payload is nil if differing payloads were added under the key.
	payload   *Payload
	sizeBytes int
	addedAt   time.Time
}

func newCache() *cache {
	c := &cache{}
	// NewLRU fails only for a size below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, e cacheEntry) { c.sizeBytes -= e.sizeBytes })
	return c
}

// addPayload makes key ambiguous if it already has a payload with another body.
func (c *cache) addPayload(key string, payload *Payload) {
	c.mu.Lock()
	defer c.mu.Unlock()
	existing, exists := c.entries.Peek(key)
	if exists && !payload.hasSameBody(existing.payload) {
		payload = nil
	}
	c.putPayload(key, payload)
}

func (c *cache) replacePayload(key string, payload *Payload) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.putPayload(key, payload)
}

func (c *cache) putPayload(key string, payload *Payload) {
	e := cacheEntry{payload: payload, sizeBytes: entryOverheadBytes + len(key), addedAt: time.Now()}
	if payload != nil {
		e.sizeBytes += len(payload.Body) + len(payload.UntruncatedResponse)
	}
	c.entries.Remove(key)
	c.entries.Add(strings.Clone(key), e) // key shares memory with the request body
	c.sizeBytes += e.sizeBytes
	for c.sizeBytes > maxRetainedBytes && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
	c.scheduleSweep()
}

func (c *cache) getPayload(key string) *Payload {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Peek(key)
	return e.payload
}

func (c *cache) removePayload(key string, payload *Payload) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Peek(key)
	if e.payload == payload {
		c.entries.Remove(key)
	}
}

func (c *cache) scheduleSweep() {
	if !c.isSweepScheduled && c.entries.Len() > 0 {
		c.isSweepScheduled = true
		time.AfterFunc(maxRetainedAge/8, c.removeExpired)
	}
}

func (c *cache) removeExpired() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.entries.Len() > 0 {
		_, oldest, _ := c.entries.GetOldest()
		if time.Since(oldest.addedAt) < maxRetainedAge {
			break
		}
		c.entries.RemoveOldest()
	}
	c.isSweepScheduled = false
	c.scheduleSweep()
}
