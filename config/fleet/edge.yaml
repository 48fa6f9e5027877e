# Runs beside the MCP servers, in place of default.yaml. It redacts, and hands spans and logs to Kafka
# through the journal. Needs KAFKA_BROKERS, as host:port,host:port.
receivers:
  mcp:

processors:
  mcp_guard:
  redact:
  mcp_guard/credentials: {credential_flows: true} # reports a credential that passes from one server to another
  fit: {max_bytes: 800000} # a broker takes messages of 1 MB unless told otherwise

connectors:
  journal:
    import_directory: ${state:queues}

exporters:
  kafka:
    brokers: ${required:KAFKA_BROKERS}
    logs: {topic: mcp_logs}
    traces: {topic: mcp_spans}
    producer: {required_acks: -1, compression: zstd}
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

# Storage for a stock exporter of your own that keeps a persistent queue. It starts only if you enable it.
extensions:
  file_storage/queues: {directory: "${state:queues}", create_directory: true, directory_permissions: "0700"}

service:
  telemetry:
    logs: {disable_stacktrace: true} # an exporter would log one for each failed request
  pipelines:
    logs: {receivers: [mcp], processors: [mcp_guard, redact, mcp_guard/credentials, fit], exporters: [journal]}
    traces: {receivers: [mcp], processors: [redact, fit], exporters: [journal]}
    logs/kafka: {receivers: [journal], exporters: [kafka]}
    traces/kafka: {receivers: [journal], exporters: [kafka]}
