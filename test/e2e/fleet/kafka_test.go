// Package fleet_test runs the multi-host configurations.
package fleet_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const (
	logsTopic     = "mcp_logs"
	agentcatGroup = "otelcol-mcp-agentcat"
)

// fleet is an edge and a gateway, not yet started, with a fake broker between them.
type fleet struct {
	broker        *kfake.Cluster
	client        *kgo.Client
	edge, gateway *testharness.Collector
}

func newFleet(t *testing.T) *fleet {
	broker, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.SeedTopics(1, logsTopic, "mcp_spans"), kfake.GroupMinSessionTimeout(time.Second))
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.ConsumeTopics(logsTopic))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	brokersEnv := "KAFKA_BROKERS=" + strings.Join(broker.ListenAddrs(), ",")
	backend := testharness.StartMockOTLP(t)
	return &fleet{
		broker: broker, client: client,
		edge: &testharness.Collector{Env: []string{brokersEnv}, Configs: []string{
			testharness.ResolveRepositoryPath("config", "fleet", "edge.yaml"), `receivers::mcp::ingest::endpoint: ${env:INGEST_ADDRESS}`,
		}},
		gateway: &testharness.Collector{API: testharness.StartMockAPI(t), OTLP: backend, Env: []string{brokersEnv, "OTLP_ENDPOINT=" + backend.URL}, Configs: []string{
			testharness.ResolveRepositoryPath("config", "fleet", "gateway.yaml"), testharness.ResolveRepositoryPath("config", "backends", "otlp.yaml"),
			`exporters::agentcat: {endpoint: "${env:API_URL}", retry_on_failure: {initial_interval: 100ms, max_interval: 1s}}`,
			// A killed gateway holds its partitions until its session ends.
			`receivers::kafka/agentcat: {session_timeout: 3s, heartbeat_interval: 500ms, autocommit: {interval: 100ms}}`,
			`receivers::kafka/backends: {session_timeout: 3s, heartbeat_interval: 500ms}`,
		}},
	}
}

// getCommittedOffset returns the committed offset of agentcatGroup in logsTopic.
func (f *fleet) getCommittedOffset(t *testing.T) int64 {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = agentcatGroup
	request.Topics = []kmsg.OffsetFetchRequestTopic{{Topic: logsTopic, Partitions: []int32{0}}}
	response, err := request.RequestWith(t.Context(), f.client)
	require.NoError(t, err)
	if len(response.Topics) == 0 {
		return 0
	}
	return max(response.Topics[0].Partitions[0].Offset, 0)
}

// sendAndConsume sends the nth event to the edge, and returns the resulting Kafka message.
func (f *fleet) sendAndConsume(t *testing.T, n int, result string) string {
	f.edge.Send(testharness.NewEvent(n, result))
	ctx, cancel := context.WithTimeout(t.Context(), testharness.DefaultTimeout)
	defer cancel()
	fetched := f.client.PollRecords(ctx, 1)
	require.NoError(t, fetched.Err())
	return string(fetched.Records()[0].Value)
}

func TestEdgeToGateway(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.edge.Start(t)
	message := f.sendAndConsume(t, 0, "pears")
	assert.Contains(t, message, "pears")
	assert.NotContains(t, message, testharness.NewToken(0))

	require.NoError(t, f.client.ProduceSync(t.Context(), &kgo.Record{Topic: logsTopic, Value: []byte("not OTLP")}).FirstErr())
	f.edge.Send(testharness.NewEvent(1, strings.Repeat("pear ", 1_000_000)))
	f.edge.Send(testharness.NewEvent(2, "plums"))

	f.gateway.Start(t)
	for _, delivered := range f.gateway.API.WaitForEvents(t, 3) {
		assert.Contains(t, delivered.Get("parameters", "request", "params", "arguments", "query").Str(), "item")
		assert.Contains(t, delivered.Get("response"), "p")
		assert.Equal(t, rawjson.Quote("library"), delivered.Get("server_name"))
	}
	f.gateway.OTLP.WaitForSpans(t, 3)
	f.gateway.OTLP.WaitForRecords(t, 3)
}

func TestEdgeBrokerOutage(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	var isBrokerAvailable, hasProduceAttempt atomic.Bool
	f.broker.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		if isBrokerAvailable.Load() {
			return nil, nil, false
		}
		hasProduceAttempt.Store(true)
		f.broker.KeepControl()
		return nil, http.ErrAbortHandler, true // any error closes the connection
	})
	f.edge.Start(t)
	for n := range 50 {
		f.edge.Send(testharness.NewEvent(n, "pears"))
	}
	testharness.WaitUntil(t, "a produce request from the edge", hasProduceAttempt.Load)
	f.edge.Kill()
	isBrokerAvailable.Store(true)
	f.edge.Start(t)
	f.gateway.Start(t).API.WaitForEvents(t, 50)
}

func TestGatewayOffsetCommit(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.edge.Start(t)
	const eventCount = 10
	for n := range eventCount {
		f.sendAndConsume(t, n, strings.Repeat("pear ", 8000))
	}
	gateway := f.gateway
	gateway.API.SetFault(testharness.RespondWithStatus(http.StatusServiceUnavailable))
	gateway.Configs = append(gateway.Configs, "exporters::agentcat::sending_queue: {sizer: bytes, queue_size: 150000}")
	gateway.Start(t)
	gateway.WaitForMetricAtLeast(2, "otelcol_agentcat_events_refused")
	queuedCount := int64(gateway.GetMetric("otelcol_agentcat_queue_events"))
	require.Less(t, queuedCount, int64(eventCount))
	assert.Len(t, gateway.OTLP.WaitForRecords(t, eventCount), eventCount, "the OTLP backend must receive each record once, without blocking")

	gateway.Kill()
	assert.GreaterOrEqual(t, queuedCount, f.getCommittedOffset(t))
	gateway.Start(t)
	gateway.WaitForMetricAtLeast(1, "otelcol_agentcat_events_refused")
	gateway.Stop()
	assert.GreaterOrEqual(t, queuedCount, f.getCommittedOffset(t), "a graceful shutdown must not commit the offsets of refused events")

	gateway.API.SetFault(nil)
	gateway.Start(t).API.WaitForEvents(t, eventCount)
	testharness.WaitUntil(t, "all offsets to be committed", func() bool { return f.getCommittedOffset(t) == eventCount })
}

func TestGatewayBackpressure(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.edge.Start(t)
	const eventCount = 6
	for n := range eventCount {
		f.sendAndConsume(t, n, strings.Repeat("pear ", 8000))
	}
	gateway := f.gateway
	gateway.OTLP.Down.Store(true)
	gateway.Configs = append(gateway.Configs, "connectors::journal::max_bytes: 100000")
	gateway.Start(t).WaitForOutput("The journal is full")
	gateway.API.WaitForEvents(t, eventCount)
	gateway.Stop()

	gateway.OTLP.Down.Store(false)
	gateway.Start(t).OTLP.AssertEventsOnce(t, testharness.FormatEventIDs(0, eventCount))
}
