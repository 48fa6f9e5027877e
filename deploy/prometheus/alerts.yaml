# Alerts on the collector's own metrics, which it serves at localhost:8888/metrics.
#
# A counter appears with its first count, which increase() cannot see. So each rule for a rare
# event also fires on a series that did not exist a while ago.
groups:
  - name: otelcol-mcp
    rules:
      - alert: AgentCatQueueFilling
        expr: otelcol_agentcat_queue_fill > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The AgentCat queue is {{ $value | humanizePercentage }} full. When it is full, events are refused.

      - alert: AgentCatDeliveryStalled
        expr: otelcol_agentcat_queue_events > 0 unless rate(otelcol_agentcat_events_delivered[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Events are queued and none reaches AgentCat. The collector's log has the cause.

      - alert: BackendQueueFilling
        expr: otelcol_journal_fill > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The journal is {{ $value | humanizePercentage }} full. When it is full, events are refused.

      - alert: BackendDeliveryStalled
        expr: otelcol_journal_backlog_age_seconds > 900 unless otelcol_journal_orphaned_items > 0
        labels: {severity: warning}
        annotations:
          summary: The oldest item for {{ $labels.pipeline }} has waited {{ $value | humanizeDuration }}. The collector's log has the cause.

      - alert: BackendBacklogOrphaned
        expr: otelcol_journal_orphaned_items > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The journal keeps a backlog for {{ $labels.pipeline }}, which is not in the configuration.

      - alert: AgentCatEventsRefused
        expr: |
          increase(otelcol_agentcat_events_refused[15m]) > 0
          or (otelcol_agentcat_events_refused > 0 unless last_over_time(otelcol_agentcat_events_refused[1h] offset 15m))
        labels: {severity: critical}
        annotations:
          summary: Events cannot be queued for AgentCat ({{ $labels.reason }}), and their senders will give up.

      - alert: AgentCatEventsSetAside
        expr: |
          increase(otelcol_agentcat_events_set_aside[15m]) > 0
          or (otelcol_agentcat_events_set_aside > 0 unless last_over_time(otelcol_agentcat_events_set_aside[1h] offset 15m))
        labels: {severity: warning}
        annotations:
          summary: Events went to the dead-letter file ({{ $labels.reason }}).

      - alert: BackendQueueFull
        expr: |
          increase(otelcol_journal_items_refused[15m]) > 0
          or (otelcol_journal_items_refused > 0 unless last_over_time(otelcol_journal_items_refused[1h] offset 15m))
        labels: {severity: critical}
        annotations:
          summary: The journal refuses events ({{ $labels.reason }}), and their senders will give up.

      - alert: BackendItemsDropped
        expr: |
          increase(otelcol_journal_items_dropped[15m]) > 0
          or (otelcol_journal_items_dropped > 0 unless last_over_time(otelcol_journal_items_dropped[1h] offset 15m))
        labels: {severity: critical}
        annotations:
          summary: Items for {{ $labels.pipeline }} were dropped ({{ $labels.reason }}).

      - alert: BackendRejectsLogs
        expr: otelcol_journal_dead_letter_items{pipeline=~"logs.*"} > 0
        labels: {severity: warning}
        annotations:
          summary: The dead-letter file of {{ $labels.pipeline }} holds {{ $value }} log records. Replay or delete them.

      - alert: BackendRejectsSpans
        expr: otelcol_journal_dead_letter_items{pipeline=~"traces.*"} > 0
        labels: {severity: warning}
        annotations:
          summary: The dead-letter file of {{ $labels.pipeline }} holds {{ $value }} spans. Replay or delete them.

      - alert: GuardFinding
        expr: |
          increase(otelcol_processor_mcp_guard_findings[15m]) > 0
          or (otelcol_processor_mcp_guard_findings > 0 unless last_over_time(otelcol_processor_mcp_guard_findings[1h] offset 15m))
        labels: {severity: warning}
        annotations:
          summary: The MCP server {{ $labels.server }} broke rule {{ $labels.rule }} in {{ $labels.name }}. The finding is a log record.
