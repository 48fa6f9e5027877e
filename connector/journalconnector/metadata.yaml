display_name: Journal Connector
type: journal
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: connector
  stability:
    alpha: [traces_to_traces, logs_to_logs]

tests:
  goleak:
    setup: defer useTemporaryStateDirectory()()

attributes:
  connector:
    description: The connector's ID.
    type: string
  pipeline:
    description: The ID of the downstream pipeline.
    type: string
  reason:
    description: The cause. The README lists the values.
    type: string

telemetry:
  metrics:
    journal_backlog_age_seconds:
      enabled: true
      description: Age of the oldest item that the pipeline has yet to receive.
      stability: alpha
      unit: s
      attributes: [connector, pipeline]
      gauge:
        value_type: int
        async: true
    journal_backlog_bytes:
      enabled: true
      description: Size of the journal from the oldest item that the pipeline has yet to receive.
      stability: alpha
      unit: By
      attributes: [connector, pipeline]
      gauge:
        value_type: int
        async: true
    journal_backlog_items:
      enabled: true
      description: Log records or spans that the pipeline has yet to receive.
      stability: alpha
      unit: "{item}"
      attributes: [connector, pipeline]
      gauge:
        value_type: int
        async: true
    journal_dead_letter_items:
      enabled: true
      description: Items in the pipeline's dead-letter file.
      stability: alpha
      unit: "{item}"
      attributes: [connector, pipeline]
      gauge:
        value_type: int
        async: true
    journal_fill:
      enabled: true
      description: Size of the journal as a fraction of max_bytes.
      stability: alpha
      unit: "{share}"
      attributes: [connector]
      gauge:
        value_type: double
        async: true
    journal_items_dead_lettered:
      enabled: true
      description: Items written to the pipeline's dead-letter file.
      stability: alpha
      unit: "{item}"
      attributes: [connector, pipeline]
      sum:
        value_type: int
        monotonic: true
        async: true
    journal_items_delivered:
      enabled: true
      description: Items that the pipeline accepted.
      stability: alpha
      unit: "{item}"
      attributes: [connector, pipeline]
      sum:
        value_type: int
        monotonic: true
        async: true
    journal_items_dropped:
      enabled: true
      description: Items that the pipeline will never receive.
      stability: alpha
      unit: "{item}"
      attributes: [connector, pipeline, reason]
      sum:
        value_type: int
        monotonic: true
        async: true
    journal_items_refused:
      enabled: true
      description: Items that were returned to their sender with a retryable error.
      stability: alpha
      unit: "{item}"
      attributes: [connector, reason]
      sum:
        value_type: int
        monotonic: true
    journal_orphaned_items:
      enabled: true
      description: Backlog of a pipeline that is not in the configuration.
      stability: alpha
      unit: "{item}"
      attributes: [connector, pipeline]
      gauge:
        value_type: int
        async: true
    journal_requests_failed:
      enabled: true
      description: Requests to the pipeline that failed. Their items stay in the journal.
      stability: alpha
      unit: "{request}"
      attributes: [connector, pipeline]
      sum:
        value_type: int
        monotonic: true
        async: true
