# Spans and logs to Honeycomb. Needs an ingest key in HONEYCOMB_API_KEY. In the EU, set
# HONEYCOMB_API_ENDPOINT to https://api.eu1.honeycomb.io.
exporters:
  otlp_http/honeycomb:
    endpoint: ${env:HONEYCOMB_API_ENDPOINT:-https://api.honeycomb.io}
    headers:
      x-honeycomb-team: ${required:HONEYCOMB_API_KEY}
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

processors:
  fit: {}

service:
  pipelines:
    traces/honeycomb: {receivers: [journal], processors: [fit], exporters: [otlp_http/honeycomb]}
    logs/honeycomb: {receivers: [journal], processors: [fit], exporters: [otlp_http/honeycomb]}
