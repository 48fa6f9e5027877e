package journalconnector

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
)

func TestConfigValidate(t *testing.T) {
	for key, value := range map[string]any{
		"max_bytes": 4096, "max_dead_letter_bytes": 1 << 30, "max_batch_bytes": 0,
		"flush_interval": "-1s", "max_retry_interval": "0s", "shutdown_timeout": "-1s",
	} {
		cfg := createDefaultConfig().(*Config)
		require.NoError(t, cfg.Validate())
		require.NoError(t, confmap.NewFromStringMap(map[string]any{key: value}).Unmarshal(cfg))
		assert.ErrorContains(t, cfg.Validate(), key+" must")
	}
}

func TestPipelinesSetting(t *testing.T) {
	cfg := createDefaultConfig().(*Config)
	require.NoError(t, confmap.NewFromStringMap(map[string]any{"pipelines::traces/jaeger::drop_oldest": true}).Unmarshal(cfg))
	assert.True(t, cfg.Pipelines[parsePipelineID(t, "traces/jaeger")].DropOldest)
	assert.Error(t, confmap.NewFromStringMap(map[string]any{"pipelines::jaeger::drop_oldest": true}).Unmarshal(cfg))
}
