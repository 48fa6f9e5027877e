# Calls, errors, duration and tokens of each tool, for Prometheus to scrape at localhost:9464/metrics.
connectors:
  mcp_metrics: # the metrics of the OpenTelemetry MCP conventions, and tokens
  span_metrics:
    namespace: mcp
    histogram:
      unit: s
      explicit: {buckets: [10ms, 20ms, 50ms, 100ms, 200ms, 500ms, 1s, 2s, 5s, 10s, 30s, 60s, 120s, 300s]}
    dimensions: [{name: mcp.method.name}, {name: gen_ai.tool.name}]
    exclude_dimensions: [span.name, span.kind, collector.instance.id]
    metrics_flush_interval: 15s
    # Callers choose the names. The limit holds for each resource, so a key that none has makes all
    # servers share one. Calls past it count under otel_metric_overflow="true".
    aggregation_cardinality_limit: 2000
    resource_metrics_key_attributes: [none]
    series_expiration: 1h

processors:
  filter/duplicates: # the server's AgentCat SDK has sent a span for the same call
    trace_conditions:
      - span.attributes["agentcat.duplicate"] == "true"
  transform/short_labels:
    trace_statements:
      - truncate_all(span.attributes, 128)
      - truncate_all(resource.attributes, 128)
  transform/no_resource: # the shared resource would name the first server seen as every series' job
    metric_statements:
      - keep_keys(resource.attributes, [])

exporters:
  prometheus:
    endpoint: ${env:OTELCOL_MCP_METRICS_ENDPOINT:-localhost:9464}
    without_scope_info: true

service:
  pipelines:
    traces/metrics: {receivers: [forward/redacted], processors: [filter/duplicates, transform/short_labels], exporters: [span_metrics, mcp_metrics]}
    metrics/tools: {receivers: [span_metrics, mcp_metrics], processors: [transform/no_resource], exporters: [prometheus]}
