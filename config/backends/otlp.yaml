# Spans and logs to any OTLP/HTTP endpoint. Needs OTLP_ENDPOINT, such as http://localhost:4318.
exporters:
  otlp_http/otlp:
    endpoint: ${required:OTLP_ENDPOINT}
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

processors:
  fit: {}

service:
  pipelines:
    traces/otlp: {receivers: [journal], processors: [fit], exporters: [otlp_http/otlp]}
    logs/otlp: {receivers: [journal], processors: [fit], exporters: [otlp_http/otlp]}
