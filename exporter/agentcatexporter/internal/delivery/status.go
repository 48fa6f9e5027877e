package delivery

import (
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
)

// Operation is a function of the exporter that can fail independently of the others.
type Operation int

// The operations that Status tracks.
const (
	Enqueue Operation = iota
	sendEvent
	sendServerInfo
	writeDeadLetter
	operationCount
)

// Status reports a recoverable error as the component status while the latest result of any Operation is a
// failure. It is safe for concurrent use.
type Status struct {
	host component.Host

	mu              sync.Mutex
	operationErrors [operationCount]error
	lastSuccessTime time.Time
	lastError       error
	lastErrorTime   time.Time
}

// NewStatus returns a Status that reports to host.
func NewStatus(host component.Host) *Status { return &Status{host: host} }

// RecordResult records the latest result of operation. err must contain no credential.
func (s *Status) RecordResult(operation Operation, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err != nil:
		s.lastError = err
		s.lastErrorTime = time.Now()
	case operation == sendEvent || operation == sendServerInfo:
		s.lastSuccessTime = time.Now()
	}
	s.setOperationError(operation, err)
}

// clearError marks operation as not failing, without recording a success.
func (s *Status) clearError(operation Operation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setOperationError(operation, nil)
}

func (s *Status) setOperationError(operation Operation, err error) {
	wasFailing := s.operationErrors[operation] != nil
	s.operationErrors[operation] = err
	if wasFailing == (err != nil) {
		return
	}
	if err := errors.Join(s.operationErrors[:]...); err != nil {
		componentstatus.ReportStatus(s.host, componentstatus.NewRecoverableErrorEvent(err))
		return
	}
	componentstatus.ReportStatus(s.host, componentstatus.NewEvent(componentstatus.StatusOK))
}

// FillDestination sets the fields of destination that describe the latest results.
func (s *Status) FillDestination(destination *deliverystatus.Destination) {
	s.mu.Lock()
	defer s.mu.Unlock()
	destination.LastSuccessTime = s.lastSuccessTime
	destination.LastErrorTime = s.lastErrorTime
	if s.lastError != nil {
		destination.LastError = s.lastError.Error()
	}
}

func getSendOperation(item Item) Operation {
	if item.Kind == ServerInfo {
		return sendServerInfo
	}
	return sendEvent
}
