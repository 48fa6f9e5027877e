package journalconnector

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pipeline"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	minJournalBytes = 64 << 10
	// maxDeadLetterLimit keeps a replay within one append.
	maxDeadLetterLimit = 512 << 20
)

// Config is the configuration of the journal connector.
type Config struct {
	// Directory holds the journal. It defaults to journal, or journal-NAME, in the state directory.
	Directory string `mapstructure:"directory"`
	// ImportDirectory is a file_storage directory whose persistent queues are moved into the journal.
	ImportDirectory string `mapstructure:"import_directory"`
	// Fsync makes an acknowledgement wait until the data survives a power cut.
	Fsync bool `mapstructure:"fsync"`
	// MaxBytes is the size of the journal from which new data is refused.
	MaxBytes int64 `mapstructure:"max_bytes"`
	// MaxDeadLetterBytes is the size of a pipeline's dead-letter file from which rejected items stay in the journal.
	MaxDeadLetterBytes int64 `mapstructure:"max_dead_letter_bytes"`
	// MaxBatchBytes is the maximum size of a batch as OTLP protobuf. A larger item is sent alone.
	MaxBatchBytes int `mapstructure:"max_batch_bytes"`
	// FlushInterval is the time between the batches of a pipeline that has caught up.
	FlushInterval time.Duration `mapstructure:"flush_interval"`
	// MaxRetryInterval bounds the backoff between the requests to a failing pipeline.
	MaxRetryInterval time.Duration `mapstructure:"max_retry_interval"`
	// ShutdownTimeout is the time after which a shutdown cancels the requests in flight.
	ShutdownTimeout time.Duration `mapstructure:"shutdown_timeout"`
	// Pipelines holds the settings of individual downstream pipelines.
	Pipelines map[pipeline.ID]PipelineConfig `mapstructure:"pipelines"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// PipelineConfig is the configuration of one downstream pipeline.
type PipelineConfig struct {
	// DropOldest makes a full journal discard the pipeline's oldest items instead of refusing new data.
	DropOldest bool `mapstructure:"drop_oldest"`

	// prevent unkeyed literal initialization
	_ struct{}
}

func createDefaultConfig() component.Config {
	return &Config{
		Fsync:              true,
		MaxBytes:           4 << 30,
		MaxDeadLetterBytes: 32 << 20,
		MaxBatchBytes:      900_000,
		FlushInterval:      250 * time.Millisecond,
		MaxRetryInterval:   5 * time.Second,
		ShutdownTimeout:    2 * time.Second,
	}
}

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error {
	var errs []error
	if cfg.MaxBytes < minJournalBytes {
		errs = append(errs, fmt.Errorf("max_bytes must be at least %d, got %d", minJournalBytes, cfg.MaxBytes))
	}
	if cfg.MaxDeadLetterBytes < 0 || cfg.MaxDeadLetterBytes > maxDeadLetterLimit {
		errs = append(errs, fmt.Errorf("max_dead_letter_bytes must be between 0 and %d, got %d", maxDeadLetterLimit, cfg.MaxDeadLetterBytes))
	}
	if cfg.MaxBatchBytes <= 0 {
		errs = append(errs, fmt.Errorf("max_batch_bytes must be positive, got %d", cfg.MaxBatchBytes))
	}
	if cfg.FlushInterval < 0 {
		errs = append(errs, fmt.Errorf("flush_interval must not be negative, got %s", cfg.FlushInterval))
	}
	if cfg.MaxRetryInterval < time.Millisecond {
		errs = append(errs, fmt.Errorf("max_retry_interval must be at least 1ms, got %s", cfg.MaxRetryInterval))
	}
	if cfg.ShutdownTimeout < 0 {
		errs = append(errs, fmt.Errorf("shutdown_timeout must not be negative, got %s", cfg.ShutdownTimeout))
	}
	return errors.Join(errs...)
}

func (cfg *Config) resolveDirectory(id component.ID) (string, error) {
	if cfg.Directory != "" {
		return filepath.Abs(cfg.Directory)
	}
	return statedir.ResolvePath(url.QueryEscape(strings.Replace(id.String(), "/", "-", 1)))
}
