package agentcatexporter

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

func loadConfig(t *testing.T, yaml string) *Config {
	t.Helper()
	retrieved, err := confmap.NewRetrievedFromYAML([]byte(yaml))
	require.NoError(t, err)
	conf, err := retrieved.AsConf()
	require.NoError(t, err)
	cfg := createDefaultConfig().(*Config)
	require.NoError(t, conf.Unmarshal(cfg))
	return cfg
}

func TestQueueLimits(t *testing.T) {
	for yaml, expected := range map[string]journal.Size{
		`{}`:                                {Records: math.MaxInt64, Bytes: defaultQueueBytes},
		`sending_queue: {num_consumers: 2}`: {Records: math.MaxInt64, Bytes: defaultQueueBytes},
		`sending_queue: {queue_size: 500}`:  {Records: 500, Bytes: defaultQueueBytes},
		`sending_queue: {queue_size: 500, sizer: bytes}`: {Records: math.MaxInt64, Bytes: 500},
		`memory_queue: true`:                             {Records: math.MaxInt64, Bytes: defaultMemoryQueueBytes},
	} {
		assert.Equal(t, expected, loadConfig(t, yaml).getQueueLimit(), yaml)
	}
}

func TestPartialConfigDefaults(t *testing.T) {
	cfg := loadConfig(t, `{endpoint: "http://localhost:1/base/v1/public/events/", timeout: 3s, reject_statuses: [404]}`)
	base, err := cfg.parseBaseURL()
	require.NoError(t, err)
	assert.Equal(t, "http://localhost:1/base", base.String())
	assert.Equal(t, 3*time.Second, cfg.ClientConfig.Timeout)
	assert.Equal(t, []int{404}, cfg.RejectStatuses)
	assert.Less(t, cfg.ClientConfig.Keepalive.Get().IdleConnTimeout, time.Minute)
	assert.Zero(t, cfg.Retry.MaxElapsedTime)
}

func TestConfigValidate(t *testing.T) {
	t.Setenv(event.ProjectVariable, "")
	for yaml, expected := range map[string]string{
		`project_id: proj_short`:                                       `project_id, which defaults to $AGENTCAT_PROJECT_ID, must be "proj_" followed by 27`,
		`endpoint: localhost:1`:                                        "endpoint must be a URL",
		`reject_statuses: [202]`:                                       "reject_statuses[0] must be between 300 and 599, got 202",
		`sending_queue: {wait_for_result: true}`:                       "sending_queue::wait_for_result",
		`{memory_queue: true, sending_queue: {storage: file_storage}}`: "mutually exclusive",
	} {
		assert.ErrorContains(t, loadConfig(t, yaml).Validate(), expected)
	}
	t.Setenv(event.ProjectVariable, "proj_000000000000000000000000001\r\n")
	assert.NoError(t, loadConfig(t, `{}`).Validate())
}
