# Answers 200 at localhost:13133 once the collector runs. A backend's outage does not change that.
extensions:
  health_check:
    endpoint: ${env:OTELCOL_MCP_HEALTH_ENDPOINT:-localhost:13133}

service:
  extensions/health: [health_check]
