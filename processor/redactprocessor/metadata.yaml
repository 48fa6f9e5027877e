display_name: Redact Processor
type: redact
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: processor
  stability:
    beta: [traces, logs, metrics]

tests:
  goleak:
    setup: disableStateDirectory()

attributes:
  reason:
    description: Why the value could not be scanned.
    type: string
    enum: [too_large, too_deep, failure]
  rule:
    description: The name of the rule.
    type: string

telemetry:
  metrics:
    processor_redact_dropped:
      enabled: true
      description: Number of spans and log records that a drop rule removed, or removed fields from.
      stability: alpha
      unit: "{record}"
      attributes: [rule]
      sum: {value_type: int, monotonic: true}
    processor_redact_masked:
      enabled: true
      description: Number of values replaced by a marker.
      stability: alpha
      unit: "{value}"
      attributes: [rule]
      sum: {value_type: int, monotonic: true}
    processor_redact_withheld:
      enabled: true
      description: Number of values or records withheld because they could not be scanned.
      stability: alpha
      unit: "{value}"
      attributes: [reason]
      sum: {value_type: int, monotonic: true}
