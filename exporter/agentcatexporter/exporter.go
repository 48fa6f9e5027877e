package agentcatexporter

import (
	"context"
	"net/url"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/pipeline"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/deadletter"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/spanmerge"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

// agentcatExporter converts log records and spans to API request bodies, and queues them.
type agentcatExporter struct {
	cfg      *Config
	settings exporter.Settings
	baseURL  *url.URL
	// defaultProjectID is assigned to events without a project ID. It may be empty.
	defaultProjectID   string
	isInLogsPipeline   bool
	isInTracesPipeline bool
	// shouldWarnOfNoProject is true until the first event without a project, if no other exporter receives it.
	shouldWarnOfNoProject atomic.Bool

	sampledLogger  *zap.Logger
	metrics        *delivery.Metrics
	spanMerger     *spanmerge.Merger
	directory      *queueDirectory
	orphanedQueues atomic.Pointer[[]deliverystatus.Destination]

	// tasks are the background goroutines. Shutdown cancels taskContext and waits for them.
	tasks       sync.WaitGroup
	taskContext context.Context
	cancelTasks context.CancelFunc

	// Start sets the remaining fields. queue and dispatcher stay nil if sending_queue is disabled.
	sender           *delivery.Sender
	queue            *queue.Queue
	dispatcher       *delivery.Dispatcher
	unregisterStatus func()
}

func newExporter(set exporter.Settings, cfg *Config) (*agentcatExporter, error) {
	baseURL, err := cfg.parseBaseURL()
	if err != nil {
		return nil, err
	}
	metrics, err := delivery.NewMetrics(set.ID, set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	x := &agentcatExporter{
		cfg: cfg, settings: set, baseURL: baseURL, defaultProjectID: cfg.resolveProjectID(),
		sampledLogger: logsampler.NewLogger(set.Logger), metrics: metrics, spanMerger: spanmerge.NewMerger(),
		directory: newQueueDirectory(set.ID, cfg.ClientConfig.Endpoint, set.Logger), unregisterStatus: func() {},
	}
	x.taskContext, x.cancelTasks = context.WithCancel(context.Background())
	return x, nil
}

func (x *agentcatExporter) Start(ctx context.Context, host component.Host) error {
	// Without a TracerProvider the client omits otelhttp, which is costly with one request for each event, and
	// duplicates the exporter's counters.
	clientTelemetry := x.settings.TelemetrySettings
	clientTelemetry.TracerProvider = nil
	httpClient, err := x.cfg.ClientConfig.ToClient(ctx, host.GetExtensions(), clientTelemetry)
	if err != nil {
		return err
	}
	x.shouldWarnOfNoProject.Store(!hasOtherDestination(host))
	x.sender = &delivery.Sender{
		Client:      delivery.NewClient(httpClient, x.baseURL, "otelcol-mcp/"+version.String()),
		DeadLetters: deadletter.NewStore(parentDirectoryName, x.directory.name),
		Metrics:     x.metrics, Status: delivery.NewStatus(host), Logger: x.sampledLogger, RejectStatuses: x.cfg.RejectStatuses,
	}
	if x.cfg.Queue.HasValue() {
		if err := x.startQueue(ctx, host); err != nil {
			return err
		}
	}
	x.sender.DeadLetters.CreateReplayDirectory()
	x.startTask(x.replayDeadLetters)
	x.unregisterStatus = deliverystatus.Register(x.listDestinations)
	return nil
}

func (x *agentcatExporter) startQueue(ctx context.Context, host component.Host) error {
	store, err := x.openStore(ctx, host)
	if err != nil {
		return err
	}
	if !x.cfg.Retry.Enabled {
		x.settings.Logger.Warn("retry_on_failure::enabled is false; during an outage every event is written to the dead-letter files until they are full")
	}
	x.queue = queue.New(store, x.cfg.getQueueLimit())
	x.dispatcher = delivery.NewDispatcher(delivery.DispatcherSettings{
		Sender: x.sender, Queue: x.queue, Retry: x.cfg.Retry, ClaimProvisional: x.spanMerger.ClaimProvisional,
	})
	restoreBatch := x.spanMerger.BeginBatch() // blocks new spans until the calls of the previous run are restored
	x.startTask(func(ctx context.Context) {
		x.restoreCalls(ctx, restoreBatch)
		x.dispatcher.RunWorkers(ctx, x.cfg.Queue.Get().NumConsumers)
	})
	signal := pipeline.SignalTraces
	if x.isInLogsPipeline {
		signal = pipeline.SignalLogs
	}
	return x.metrics.ObserveQueue(x.queue, x.cfg.getQueueLimit(), signal)
}

func (x *agentcatExporter) restoreCalls(ctx context.Context, batch *spanmerge.Batch) {
	defer batch.Commit(nil, nil)
	if !x.isInTracesPipeline {
		return
	}
	if err := batch.RestoreCalls(ctx, x.queue); err != nil {
		x.settings.Logger.Warn("Cannot read all queued span events; some may be sent without the other span of their call", zap.Error(err))
	}
}

func (x *agentcatExporter) startTask(task func(ctx context.Context)) {
	x.tasks.Go(func() { task(x.taskContext) })
}

func (x *agentcatExporter) Shutdown(ctx context.Context) error {
	x.unregisterStatus()
	if x.dispatcher != nil {
		x.dispatcher.WaitForDrain(ctx)
	}
	x.cancelTasks()
	x.tasks.Wait()
	x.metrics.Shutdown()
	x.directory.unregister()
	if x.sender != nil {
		x.sender.CloseIdleConnections()
	}
	if x.queue == nil {
		return nil
	}
	queuedCount := x.queue.GetSize().Records
	if queuedCount > 0 && x.cfg.MemoryQueue {
		x.settings.Logger.Error("Discarding queued events at shutdown because memory_queue is true", zap.Int64("events", queuedCount))
	}
	return x.queue.Close()
}

// listDestinations is the exporter's deliverystatus.Source.
func (x *agentcatExporter) listDestinations() []deliverystatus.Destination {
	destination := deliverystatus.Destination{
		Component: x.settings.ID.String(), Name: x.directory.endpoint,
		DeadLetterItems: x.sender.DeadLetters.CountEvents(), DeadLetterPath: x.sender.DeadLetters.GetPath(),
	}
	x.sender.Status.FillDestination(&destination)
	if x.queue != nil {
		size := x.queue.GetSize()
		destination.BacklogItems = size.Records
		destination.BacklogBytes = size.Bytes
		oldestRecord, _ := x.queue.ReadNext(0) // after an error the time is zero
		oldestItem, _ := delivery.DecodeItem(oldestRecord.Data)
		destination.OldestItemTime = oldestItem.QueuedTime
	}
	destinations := []deliverystatus.Destination{destination}
	orphans := x.orphanedQueues.Load()
	if orphans != nil {
		destinations = append(destinations, *orphans...)
	}
	return destinations
}
