package storeexporter

import (
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
)

const (
	minSizeMiB = 4
	maxSizeMiB = 1 << 20
)

// Config is the configuration of the mcp_store exporter.
type Config struct {
	// Enabled, if false, makes the exporter discard its input and open no file.
	Enabled bool `mapstructure:"enabled"`
	// Directory holds the database. The default is "store" in the state directory.
	Directory string `mapstructure:"directory"`
	// MaxSizeMiB bounds the database file.
	MaxSizeMiB int64 `mapstructure:"max_size_mib"`
	// MaxAge is how long an event is kept after it was stored.
	MaxAge time.Duration `mapstructure:"max_age"`

	// prevent unkeyed literal initialization
	_ struct{}
}

func createDefaultConfig() component.Config {
	return &Config{Enabled: true, MaxSizeMiB: 4096, MaxAge: 30 * 24 * time.Hour}
}

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error {
	var errs []error
	if cfg.MaxSizeMiB < minSizeMiB || cfg.MaxSizeMiB > maxSizeMiB {
		errs = append(errs, fmt.Errorf("max_size_mib must be between %d and %d, got %d", minSizeMiB, maxSizeMiB, cfg.MaxSizeMiB))
	}
	if cfg.MaxAge < time.Second {
		errs = append(errs, fmt.Errorf("max_age must be at least 1s, got %v; write it with a unit, such as 720h", cfg.MaxAge))
	}
	return errors.Join(errs...)
}
