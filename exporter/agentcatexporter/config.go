package agentcatexporter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otelcolmcp/otelcol-mcp/internal/endpoint"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

const (
	defaultConsumerCount    = 100
	defaultQueueBytes       = 4 << 30
	defaultMemoryQueueBytes = 128 << 20
)

// Config is the configuration of the agentcat exporter.
type Config struct {
	// ClientConfig's timeout applies to each POST.
	ClientConfig confighttp.ClientConfig                                  `mapstructure:",squash"`
	Retry        configretry.BackOffConfig                                `mapstructure:"retry_on_failure"`
	Queue        configoptional.Optional[exporterhelper.QueueBatchConfig] `mapstructure:"sending_queue"`

	// ProjectID is assigned to events without a project ID. It defaults to $AGENTCAT_PROJECT_ID.
	ProjectID string `mapstructure:"project_id"`
	// MemoryQueue stores the queue in memory, so queued events are lost at each restart.
	MemoryQueue bool `mapstructure:"memory_queue"`
	// Fsync syncs the exporter's own queue files before each acknowledgement.
	Fsync bool `mapstructure:"fsync"`
	// RejectStatuses are the HTTP statuses with which the API rejects an event's content. While other events
	// succeed, they dead-letter an event after fewer attempts than other failures do.
	RejectStatuses []int `mapstructure:"reject_statuses"`

	// prevent unkeyed literal initialization
	_ struct{}
}

func createDefaultConfig() component.Config {
	client := confighttp.NewDefaultClientConfig()
	client.Endpoint = "https://api.agentcat.com"
	client.Timeout = 10 * time.Second
	client.WriteBufferSize = 16 << 10 // most events fit in one write
	keepalive := client.Keepalive.Get()
	keepalive.IdleConnTimeout = 30 * time.Second // the API closes idle connections after 60 s, which can race with a POST
	keepalive.MaxIdleConns = 4 * defaultConsumerCount
	keepalive.MaxIdleConnsPerHost = 4 * defaultConsumerCount

	retry := configretry.NewDefaultBackOffConfig()
	retry.InitialInterval = time.Second
	retry.MaxInterval = 15 * time.Second
	retry.MaxElapsedTime = 0
	retry.Multiplier = 2
	retry.RandomizationFactor = 0.1

	queueConfig := exporterhelper.NewDefaultQueueConfig()
	queueConfig.Sizer = exporterhelper.RequestSizerTypeBytes
	queueConfig.QueueSize = defaultQueueBytes
	queueConfig.NumConsumers = defaultConsumerCount
	queueConfig.Batch = configoptional.Default(exporterhelper.NewDefaultBatchConfig()) // accepted but ignored: the API has no batch operation

	return &Config{
		ClientConfig: client, Retry: retry, Queue: configoptional.Some(queueConfig), Fsync: true,
		RejectStatuses: []int{
			http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge,
			http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity,
		},
	}
}

// Unmarshal implements confmap.Unmarshaler.
func (cfg *Config) Unmarshal(conf *confmap.Conf) error {
	if err := conf.Unmarshal(cfg); err != nil {
		return err
	}
	queueConfig := cfg.Queue.Get()
	hasQueueSize := conf.IsSet("sending_queue::queue_size")
	switch {
	case queueConfig == nil:
	case hasQueueSize && !conf.IsSet("sending_queue::sizer"):
		queueConfig.Sizer = exporterhelper.RequestSizerTypeRequests // the default unit of queue_size in other exporters
	case !hasQueueSize && cfg.MemoryQueue:
		queueConfig.QueueSize = defaultMemoryQueueBytes
	}
	return nil
}

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error {
	if _, err := cfg.parseBaseURL(); err != nil {
		return err
	}
	projectID := cfg.resolveProjectID()
	if projectID != "" {
		if err := event.ValidateProjectID(projectID); err != nil {
			return fmt.Errorf("project_id, which defaults to $%s, %w", event.ProjectVariable, err)
		}
	}
	for i, status := range cfg.RejectStatuses {
		if status < http.StatusMultipleChoices || status > 599 {
			return fmt.Errorf("reject_statuses[%d] must be between 300 and 599, got %d", i, status)
		}
	}
	queueConfig := cfg.Queue.Get()
	switch {
	case queueConfig == nil:
	case queueConfig.WaitForResult:
		return errors.New("sending_queue::wait_for_result is not supported; to respond only after delivery, set sending_queue::enabled to false")
	case queueConfig.StorageID.HasValue() && cfg.MemoryQueue:
		return errors.New("memory_queue and sending_queue::storage are mutually exclusive; remove one")
	}
	return nil
}

func (cfg *Config) parseBaseURL() (*url.URL, error) {
	base, err := endpoint.ParseBase(cfg.ClientConfig.Endpoint, event.EventsPath)
	if err != nil {
		return nil, fmt.Errorf("endpoint %w", err)
	}
	return base, nil
}

func (cfg *Config) resolveProjectID() string {
	return strings.TrimSpace(cmp.Or(cfg.ProjectID, os.Getenv(event.ProjectVariable)))
}

// getQueueLimit returns the queue capacity. If queue_size counts events, defaultQueueBytes also applies.
func (cfg *Config) getQueueLimit() journal.Size {
	queueConfig := cfg.Queue.Get()
	if queueConfig.Sizer == exporterhelper.RequestSizerTypeBytes {
		return journal.Size{Records: math.MaxInt64, Bytes: queueConfig.QueueSize}
	}
	return journal.Size{Records: queueConfig.QueueSize, Bytes: defaultQueueBytes}
}
