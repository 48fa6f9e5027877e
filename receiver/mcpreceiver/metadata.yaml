display_name: MCP Receiver
type: mcp
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: receiver
  stability:
    beta: [traces, logs]

tests:
  config:
    ingest:
      endpoint: localhost:0
    proxy:
      endpoint: localhost:0
      upstream: http://localhost:1

attributes:
  outcome:
    description: The result of processing the event.
    type: string
    enum: [accepted, duplicate, refused]
  reason:
    description: The reason that the traffic was not recorded.
    type: string
    enum: [overloaded, pipeline_full, unreadable, fault]
  status:
    description: The HTTP status code of the response.
    type: int

telemetry:
  metrics:
    mcp_events:
      enabled: true
      description: Events received, by outcome.
      stability: alpha
      unit: "{event}"
      attributes: [outcome]
      sum:
        value_type: int
        monotonic: true
    mcp_proxy_unrecorded:
      enabled: true
      description: Messages or events that the proxy relayed but could not record.
      stability: alpha
      unit: "{message}"
      attributes: [reason]
      sum:
        value_type: int
        monotonic: true
    mcp_requests_refused:
      enabled: true
      description: Requests to the ingest API that were not accepted.
      stability: alpha
      unit: "{request}"
      attributes: [status]
      sum:
        value_type: int
        monotonic: true
    mcp_spans_lost:
      enabled: true
      description: Spans that the traces pipeline refused after the logs pipeline had accepted their events.
      stability: alpha
      unit: "{span}"
      sum:
        value_type: int
        monotonic: true
