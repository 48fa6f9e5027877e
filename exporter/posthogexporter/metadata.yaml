display_name: PostHog Exporter
type: posthog
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: exporter
  stability:
    alpha: [logs]

sending_queue:
  support: default

tests:
  config:
    endpoint: http://127.0.0.1:1
    api_key: test
