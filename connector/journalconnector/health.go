package journalconnector

import (
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
)

// healthReporter reports the component status of each signal's connector when it changes.
type healthReporter struct {
	mu sync.Mutex
	// hosts is nil for a signal that is not running.
	hosts [otlpwire.SignalCount]component.Host
	// reportedErrors is "" for a signal whose status is OK.
	reportedErrors [otlpwire.SignalCount]string
}

func (h *healthReporter) setHost(signal otlpwire.Signal, host component.Host) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hosts[signal] = host
}

func (h *healthReporter) reportChanges(dispatcher *delivery.Dispatcher) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for signal := range otlpwire.SignalCount {
		event := componentstatus.NewEvent(componentstatus.StatusOK)
		errorText := ""
		if err := dispatcher.CheckHealth(signal); err != nil {
			event = componentstatus.NewRecoverableErrorEvent(err)
			errorText = err.Error()
		}
		if h.hosts[signal] != nil && errorText != h.reportedErrors[signal] {
			h.reportedErrors[signal] = errorText
			componentstatus.ReportStatus(h.hosts[signal], event)
		}
	}
}
