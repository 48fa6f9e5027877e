# Spans and logs to Grafana Cloud. Needs an access policy token in GRAFANA_CLOUD_API_KEY, and the
# stack's GRAFANA_CLOUD_INSTANCE_ID and GRAFANA_CLOUD_OTLP_ENDPOINT, which ends in /otlp.
exporters:
  otlp_http/grafana:
    endpoint: ${required:GRAFANA_CLOUD_OTLP_ENDPOINT}
    auth: {authenticator: basicauth/grafana}
    sending_queue: {enabled: false} # the journal queues, batches and retries
    retry_on_failure: {enabled: false}

processors:
  fit: {}

extensions:
  basicauth/grafana:
    client_auth:
      username: ${required:GRAFANA_CLOUD_INSTANCE_ID}
      password: ${required:GRAFANA_CLOUD_API_KEY}

service:
  extensions/grafana: [basicauth/grafana]
  pipelines:
    traces/grafana: {receivers: [journal], processors: [fit], exporters: [otlp_http/grafana]}
    logs/grafana: {receivers: [journal], processors: [fit], exporters: [otlp_http/grafana]}
