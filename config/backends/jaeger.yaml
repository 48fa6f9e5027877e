# Spans to Jaeger, which takes no logs. Set JAEGER_OTLP_ENDPOINT unless it runs on this machine.
exporters:
  otlp_http/jaeger:
    endpoint: ${env:JAEGER_OTLP_ENDPOINT:-http://localhost:4318}
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

processors:
  fit: {}

service:
  pipelines:
    traces/jaeger: {receivers: [journal], processors: [fit], exporters: [otlp_http/jaeger]}
