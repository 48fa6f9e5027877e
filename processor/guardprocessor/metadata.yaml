display_name: MCP Guard Processor
type: mcp_guard
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: processor
  stability:
    beta: [logs]

attributes:
  name:
    description: The definition or the tool that was called, or (other) past 200 pairs of server and name.
    type: string
  rule:
    description: The id of the rule.
    type: string
  server:
    description: The server that the finding is about.
    type: string

telemetry:
  metrics:
    processor_mcp_guard_findings:
      enabled: true
      description: Number of new findings.
      stability: alpha
      unit: "{finding}"
      attributes: [name, rule, server]
      sum: {value_type: int, monotonic: true}
    processor_mcp_guard_findings_dropped:
      enabled: true
      description: Number of findings dropped because the queue was full or the pipeline returned a permanent error.
      stability: alpha
      unit: "{finding}"
      sum: {value_type: int, monotonic: true}

tests:
  goleak:
    setup: disableStateDirectory()
