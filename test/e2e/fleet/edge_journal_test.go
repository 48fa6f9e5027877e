package fleet_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// rejectProduceRequests makes the brokers respond with cause until the returned function is called.
func (f *fleet) rejectProduceRequests(cause *kerr.Error) (restore func()) {
	var isRestored atomic.Bool
	f.broker.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if isRestored.Load() {
			return nil, nil, false
		}
		f.broker.KeepControl()
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		for _, topic := range request.(*kmsg.ProduceRequest).Topics {
			response.Topics = append(response.Topics, kmsg.ProduceResponseTopic{
				Topic: topic.Topic, TopicID: topic.TopicID, Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: cause.Code}},
			})
		}
		return response, nil, true
	})
	return func() { isRestored.Store(true) }
}

func TestEdgeAuthorizationFailureLosesNothing(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	restore := f.rejectProduceRequests(kerr.TopicAuthorizationFailed)
	f.edge.Start(t)
	const eventCount = 50
	for n := range eventCount {
		f.edge.Send(testharness.NewEvent(n, "pears"))
	}
	f.edge.WaitForMetricAtLeast(15, "otelcol_journal_requests_failed", "logs/kafka")
	f.edge.WaitForOutput(kerr.TopicAuthorizationFailed.Message)
	restore()
	f.gateway.Start(t).API.WaitForEvents(t, eventCount)
	f.gateway.OTLP.AssertEventsOnce(t, testharness.FormatEventIDs(0, eventCount))
	assert.Zero(t, f.edge.GetMetric("otelcol_journal_dead_letter_items"))
}

func TestEdgeStopsWhileBrokerHangs(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	release := make(chan struct{})
	var hangCount atomic.Int64
	f.broker.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		hangCount.Add(1)
		f.broker.SleepControl(func() { <-release })
		return nil, nil, false
	})
	f.edge.Start(t).Send(testharness.NewEvent(0, "pears"))
	testharness.WaitUntil(t, "a produce request", func() bool { return hangCount.Load() > 0 })
	f.edge.Reload()
	f.edge.Send(testharness.NewEvent(1, "pears"))
	assert.Less(t, f.edge.Stop(), 10*time.Second)

	close(release)
	f.edge.Start(t)
	f.gateway.Start(t).API.WaitForEvents(t, 2)
	testharness.WaitUntil(t, "both spans", func() bool {
		_, spanIDs := f.gateway.OTLP.GetEventIDs()
		return len(slices.Compact(spanIDs)) == 2
	})
}

func TestStoredQueuesAreDelivered(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.edge.StateDir = testharness.NewStateWithStoredQueues(t)
	f.gateway.StateDir = testharness.NewStateWithStoredQueues(t)
	f.edge.Start(t)
	f.gateway.Start(t).OTLP.AssertEventsOnce(t, slices.Concat(testharness.FormatEventIDs(100, 105), testharness.FormatEventIDs(300, 305)))
	assert.Len(t, f.gateway.API.WaitForEvents(t, 5), 5)
}
