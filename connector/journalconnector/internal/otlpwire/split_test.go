package otlpwire

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

func generateLogs(random *rand.Rand) plog.Logs {
	logs := plog.NewLogs()
	for resourceIndex := range random.IntN(4) {
		resource := logs.ResourceLogs().AppendEmpty()
		resource.SetSchemaUrl(fmt.Sprint("resource schema ", resourceIndex))
		resource.Resource().Attributes().PutInt("index", int64(resourceIndex))
		for scopeIndex := range random.IntN(4) {
			scope := resource.ScopeLogs().AppendEmpty()
			scope.SetSchemaUrl(fmt.Sprint("scope schema ", scopeIndex))
			scope.Scope().SetName(fmt.Sprint("scope ", scopeIndex))
			for range random.IntN(6) {
				scope.LogRecords().AppendEmpty().Body().SetStr(strings.Repeat("x", random.IntN(300)))
			}
		}
	}
	return logs
}

// describeLogs returns each log record with its resource and scope.
func describeLogs(logs plog.Logs) []string {
	descriptions := []string{}
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				descriptions = append(descriptions,
					fmt.Sprint(resource.SchemaUrl(), resource.Resource().Attributes().AsRaw(), scope.SchemaUrl(), scope.Scope().Name(), record.Body().Str()))
			}
		}
	}
	return descriptions
}

func TestSplitKeepsItemsWithResourceAndScope(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		logs := generateLogs(random)
		payload, err := EncodeLogs(logs)
		require.NoError(t, err)
		end := random.IntN(payload.ItemCount + 1)
		start := random.IntN(end + 1)
		maxBytes := random.IntN(1500)
		parts := slices.Collect(payload.Split(start, end, maxBytes))
		for _, part := range parts {
			decoded, err := DecodeLogs(part)
			require.NoError(t, err)
			require.Equal(t, decoded.LogRecordCount(), part.ItemCount)
			require.True(t, part.ItemCount == 1 || len(part.Data) <= maxBytes)
		}
		merged, err := DecodeLogs(parts...)
		require.NoError(t, err)
		require.Equal(t, describeLogs(logs)[start:end], describeLogs(merged))
	}
}

func TestSplitTracesAndJSONRoundTrip(t *testing.T) {
	traces := ptrace.NewTraces()
	spans := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans()
	spans.AppendEmpty().SetName("first")
	spans.AppendEmpty().SetName("second\nline")
	payload, err := EncodeTraces(traces)
	require.NoError(t, err)
	line, err := Traces.FormatJSON(slices.Collect(payload.Split(0, 2, 0))[1])
	require.NoError(t, err)
	require.NotContains(t, string(line), "\n")
	parsed, err := Traces.ParseJSON(line)
	require.NoError(t, err)
	decoded, err := DecodeTraces(parsed)
	require.NoError(t, err)
	require.Equal(t, 1, decoded.SpanCount())
	require.Equal(t, "second\nline", decoded.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0).Name())
}

func FuzzSplit(f *testing.F) {
	for seed := range uint64(5) {
		payload, err := EncodeLogs(generateLogs(rand.New(rand.NewPCG(seed, 2))))
		require.NoError(f, err)
		f.Add(payload.Data, 200)
		f.Add(payload.Data[:len(payload.Data)/2], 0)
	}
	f.Fuzz(func(t *testing.T, data []byte, maxBytes int) {
		for part := range (Payload{Data: data}).Split(0, len(data), maxBytes) {
			require.Positive(t, part.ItemCount)
			require.True(t, part.ItemCount == 1 || len(part.Data) <= maxBytes)
		}
	})
}
