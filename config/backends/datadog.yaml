# Spans and logs to Datadog. Needs DD_API_KEY, and DD_SITE outside datadoghq.com.
exporters:
  otlp_http/datadog:
    endpoint: ${env:DD_OTLP_ENDPOINT:-https://otlp.${env:DD_SITE:-datadoghq.com}}
    headers:
      dd-api-key: ${required:DD_API_KEY}
      compute_stats: "true" # Datadog derives hits, errors and latency from the spans
      dd-otel-span-mapping: '{"span_name_as_resource_name": false}' # not one operation name for each tool
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

processors:
  fit: {}

service:
  pipelines:
    traces/datadog: {receivers: [journal], processors: [fit], exporters: [otlp_http/datadog]}
    logs/datadog: {receivers: [journal], processors: [fit], exporters: [otlp_http/datadog]}
