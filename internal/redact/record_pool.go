package redact

import (
	"runtime"
	"sync"
)

// idleRecordsPerCPU allows for the Record of a resource, that of one of its events, and preempted goroutines.
const idleRecordsPerCPU = 4

// recordPool is a bounded stack of released Records. A sync.Pool would discard them at garbage collections, and with
// them the cached names, whose classification takes longer than the scan of a small event.
type recordPool struct {
	mu sync.Mutex
	// idle has a fixed capacity.
	idle []*Record
}

func newRecordPool() *recordPool {
	return &recordPool{idle: make([]*Record, 0, idleRecordsPerCPU*runtime.GOMAXPROCS(0))}
}

// popRecord returns the most recently released Record, or nil.
func (p *recordPool) popRecord() *Record {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	record := p.idle[last]
	p.idle[last] = nil
	p.idle = p.idle[:last]
	return record
}

// pushRecord retains record, unless the pool is full.
func (p *recordPool) pushRecord(record *Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) < cap(p.idle) {
		p.idle = append(p.idle, record)
	}
}
