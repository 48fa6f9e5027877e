package fitprocessor

import (
	"fmt"

	"go.opentelemetry.io/collector/component"
)

// minMaxBytes is the lower bound of max_bytes: enough for an event's attributes and part of its payload.
const minMaxBytes = 16_000

// Config is the configuration of the fit processor.
type Config struct {
	// MaxBytes is the maximum size of one span or log record, encoded as OTLP protobuf.
	MaxBytes int `mapstructure:"max_bytes"`

	// prevent unkeyed literal initialization
	_ struct{}
}

func createDefaultConfig() component.Config { return &Config{MaxBytes: 250_000} }

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error {
	if cfg.MaxBytes < minMaxBytes {
		return fmt.Errorf("max_bytes must be at least %d, got %d", minMaxBytes, cfg.MaxBytes)
	}
	return nil
}
