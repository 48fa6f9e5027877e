# Spans and logs to Sentry. Needs SENTRY_PUBLIC_KEY, and SENTRY_OTLP_ENDPOINT from the project's
# key settings: https://oORG.ingest.sentry.io/api/PROJECT/integration/otlp
exporters:
  otlp_http/sentry:
    endpoint: ${required:SENTRY_OTLP_ENDPOINT}
    headers:
      x-sentry-auth: sentry sentry_key=${required:SENTRY_PUBLIC_KEY}
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

processors:
  fit: {}
  transform/sentry: # the operation and the attributes that Sentry's MCP dashboard reads
    error_mode: ignore
    trace_statements:
      - conditions: ['span.attributes["mcp.method.name"] != nil']
        statements:
          - >-
            set(span.attributes["sentry.op"], "mcp.server")
            where span.kind == SPAN_KIND_SERVER and not HasPrefix(span.attributes["mcp.method.name"], "notifications/")
          - set(span.attributes["mcp.tool.name"], span.attributes["gen_ai.tool.name"]) where span.attributes["gen_ai.tool.name"] != nil
          - set(span.attributes["mcp.prompt.name"], span.attributes["gen_ai.prompt.name"]) where span.attributes["gen_ai.prompt.name"] != nil
          - set(span.attributes["mcp.transport"], "stdio") where span.attributes["network.transport"] == "pipe"
          - set(span.attributes["mcp.transport"], "http") where span.attributes["network.transport"] == "tcp"

service:
  pipelines:
    traces/sentry: {receivers: [journal], processors: [transform/sentry, fit], exporters: [otlp_http/sentry]}
    logs/sentry: {receivers: [journal], processors: [fit], exporters: [otlp_http/sentry]}
