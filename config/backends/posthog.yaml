# MCP analytics events, spans and logs to PostHog. Needs the project token in POSTHOG_API_KEY. In the
# EU, set POSTHOG_HOST to https://eu.i.posthog.com.
exporters:
  posthog:
    endpoint: ${env:POSTHOG_HOST:-https://us.i.posthog.com}
    api_key: ${required:POSTHOG_API_KEY}
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}
  otlp_http/posthog:
    endpoint: ${env:POSTHOG_HOST:-https://us.i.posthog.com}/i
    headers:
      authorization: Bearer ${required:POSTHOG_API_KEY}
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

processors:
  fit: {}

service:
  pipelines:
    traces/posthog: {receivers: [journal], processors: [fit], exporters: [otlp_http/posthog]}
    logs/posthog: {receivers: [journal], processors: [fit], exporters: [otlp_http/posthog]}
    logs/posthog_events: {receivers: [journal], exporters: [posthog]}
