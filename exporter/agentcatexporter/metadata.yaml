display_name: AgentCat Exporter
type: agentcat
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: exporter
  stability:
    beta: [traces, logs]

sending_queue:
  support: has_overrides
  overrides:
    enabled: true
    sizer: bytes
    queue_size: 4294967296
    num_consumers: 100
    batch:
      enabled: false

tests:
  config:
    endpoint: http://localhost:1
    memory_queue: true

attributes:
  data_type:
    description: The signal of the queue, which is logs if the exporter is in a logs pipeline.
    type: string
  exporter:
    description: The component ID of the exporter.
    type: string
  reason:
    description: The cause of the outcome. The README lists the values for each metric.
    type: string

telemetry:
  metrics:
    agentcat_events_delivered:
      enabled: true
      description: Number of events that the AgentCat API accepted.
      stability: alpha
      unit: "{event}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
    agentcat_events_received:
      enabled: true
      description: Number of events passed to the exporter, including replayed dead letters.
      stability: alpha
      unit: "{event}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
    agentcat_events_refused:
      enabled: true
      description: Number of events for which the exporter returned an error, because it could not queue or send them.
      stability: alpha
      unit: "{event}"
      attributes: [exporter, reason]
      sum:
        value_type: int
        monotonic: true
    agentcat_events_retried:
      enabled: true
      description: Number of failed requests that will be retried.
      stability: alpha
      unit: "{event}"
      attributes: [exporter, reason]
      sum:
        value_type: int
        monotonic: true
    agentcat_events_set_aside:
      enabled: true
      description: Number of events written to the dead-letter file.
      stability: alpha
      unit: "{event}"
      attributes: [exporter, reason]
      sum:
        value_type: int
        monotonic: true
    agentcat_events_skipped:
      enabled: true
      description: Number of events that are excluded from delivery to AgentCat.
      stability: alpha
      unit: "{event}"
      attributes: [exporter, reason]
      sum:
        value_type: int
        monotonic: true
    agentcat_queue_events:
      enabled: true
      description: Number of events in the queue.
      stability: alpha
      unit: "{event}"
      attributes: [exporter]
      gauge:
        value_type: int
        async: true
    agentcat_queue_fill:
      enabled: true
      description: Size of the queue divided by its capacity.
      stability: alpha
      unit: "{share}"
      attributes: [exporter]
      gauge:
        value_type: double
        async: true
    exporter_enqueue_failed_log_records:
      enabled: true
      description: Number of log records that could not be added to the queue.
      stability: alpha
      unit: "{record}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
    exporter_enqueue_failed_spans:
      enabled: true
      description: Number of spans that could not be added to the queue.
      stability: alpha
      unit: "{span}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
    exporter_queue_capacity:
      enabled: true
      description: Capacity of the queue, in the unit of sending_queue::sizer.
      stability: alpha
      unit: "{batch}"
      attributes: [data_type, exporter]
      gauge:
        value_type: int
        async: true
    exporter_queue_size:
      enabled: true
      description: Size of the queue, in the unit of sending_queue::sizer.
      stability: alpha
      unit: "{batch}"
      attributes: [data_type, exporter]
      gauge:
        value_type: int
        async: true
    exporter_send_failed_log_records:
      enabled: true
      description: Number of log records that were dead-lettered or, without a queue, not delivered.
      stability: alpha
      unit: "{record}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
    exporter_send_failed_spans:
      enabled: true
      description: Number of spans that were dead-lettered or, without a queue, not delivered.
      stability: alpha
      unit: "{span}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
    exporter_sent_log_records:
      enabled: true
      description: Number of log records that the destination accepted.
      stability: alpha
      unit: "{record}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
    exporter_sent_spans:
      enabled: true
      description: Number of spans that the destination accepted.
      stability: alpha
      unit: "{span}"
      attributes: [exporter]
      sum:
        value_type: int
        monotonic: true
