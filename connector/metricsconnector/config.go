package metricsconnector

import (
	"fmt"
	"time"
)

// Config is the configuration of the mcp_metrics connector.
type Config struct {
	// FlushInterval is the time between two exports of all series.
	FlushInterval time.Duration `mapstructure:"flush_interval"`
	// SessionTimeout is the time without a span after which a session counts as ended.
	SessionTimeout time.Duration `mapstructure:"session_timeout"`
	// CardinalityLimit is the maximum number of series of one metric, apart from its overflow series.
	CardinalityLimit int `mapstructure:"cardinality_limit"`
	// TokensByUser adds user.id to the token counts.
	TokensByUser bool `mapstructure:"tokens_by_user"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate implements confmap.Validator.
func (cfg *Config) Validate() error {
	switch {
	case cfg.FlushInterval <= 0:
		return fmt.Errorf("flush_interval must be positive, got %v", cfg.FlushInterval)
	case cfg.SessionTimeout <= 0:
		return fmt.Errorf("session_timeout must be positive, got %v", cfg.SessionTimeout)
	case cfg.CardinalityLimit <= 0:
		return fmt.Errorf("cardinality_limit must be positive, got %d", cfg.CardinalityLimit)
	}
	return nil
}
