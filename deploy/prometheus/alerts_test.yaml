# promtool test rules alerts_test.yaml, or make alerts
rule_files: [alerts.yaml]
tests:
  - name: a queue alerts when it stays over half full
    interval: 1m
    input_series:
      - {series: otelcol_agentcat_queue_fill, values: 0.9 0.1x9 0.6x10}
      - {series: otelcol_journal_fill, values: 0.9 0.1x9 0.6x10}
    alert_rule_test:
      - {alertname: AgentCatQueueFilling, eval_time: 6m}
      - {alertname: BackendQueueFilling, eval_time: 6m}
      - alertname: AgentCatQueueFilling
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The AgentCat queue is 60% full. When it is full, events are refused."}
      - alertname: BackendQueueFilling
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The journal is 60% full. When it is full, events are refused."}

  - name: a backlog alerts only when nothing is delivered
    interval: 1m
    input_series:
      - {series: 'otelcol_agentcat_queue_events{exporter="agentcat/busy"}', values: 50x30}
      - {series: 'otelcol_agentcat_events_delivered{exporter="agentcat/busy"}', values: 0+100x30}
      - {series: 'otelcol_agentcat_queue_events{exporter="agentcat/stuck"}', values: 50x30}
    alert_rule_test:
      - alertname: AgentCatDeliveryStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, exporter: agentcat/stuck}
            exp_annotations: {summary: Events are queued and none reaches AgentCat. The collector's log has the cause.}

  - name: AgentCatEventsRefused fires on the first count and on a later one, and ends in between
    interval: 1m
    input_series:
      - {series: 'otelcol_agentcat_events_refused{reason="queue_full"}', values: _x20 1x40 2x10}
    alert_rule_test:
      - {alertname: AgentCatEventsRefused, eval_time: 50m}
      - alertname: AgentCatEventsRefused
        eval_time: 22m
        exp_alerts: &AgentCatEventsRefused
          - exp_labels: {severity: critical, reason: queue_full}
            exp_annotations: {summary: "Events cannot be queued for AgentCat (queue_full), and their senders will give up."}
      - {alertname: AgentCatEventsRefused, eval_time: 65m, exp_alerts: *AgentCatEventsRefused}

  - name: AgentCatEventsSetAside fires on the first count and on a later one, and ends in between
    interval: 1m
    input_series:
      - {series: 'otelcol_agentcat_events_set_aside{reason="rejected"}', values: _x20 1x40 2x10}
    alert_rule_test:
      - {alertname: AgentCatEventsSetAside, eval_time: 50m}
      - alertname: AgentCatEventsSetAside
        eval_time: 22m
        exp_alerts: &AgentCatEventsSetAside
          - exp_labels: {severity: warning, reason: rejected}
            exp_annotations: {summary: "Events went to the dead-letter file (rejected)."}
      - {alertname: AgentCatEventsSetAside, eval_time: 65m, exp_alerts: *AgentCatEventsSetAside}

  - name: an old backlog alerts as stalled or as orphaned, not as both
    interval: 1m
    input_series:
      - {series: 'otelcol_journal_backlog_age_seconds{pipeline="logs/busy"}', values: 5x30}
      - {series: 'otelcol_journal_backlog_age_seconds{pipeline="logs/down"}', values: 0+60x30}
      - {series: 'otelcol_journal_backlog_age_seconds{pipeline="logs/removed"}', values: 0+60x30}
      - {series: 'otelcol_journal_orphaned_items{pipeline="logs/down"}', values: 0x30}
      - {series: 'otelcol_journal_orphaned_items{pipeline="logs/removed"}', values: 7x30}
    alert_rule_test:
      - {alertname: BackendDeliveryStalled, eval_time: 10m}
      - {alertname: BackendBacklogOrphaned, eval_time: 10m}
      - alertname: BackendDeliveryStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: logs/down}
            exp_annotations: {summary: The oldest item for logs/down has waited 20m 0s. The collector's log has the cause.}
      - alertname: BackendBacklogOrphaned
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: logs/removed}
            exp_annotations: {summary: "The journal keeps a backlog for logs/removed, which is not in the configuration."}

  - name: BackendQueueFull fires on the first count and on a later one, and ends in between
    interval: 1m
    input_series:
      - {series: 'otelcol_journal_items_refused{reason="journal_full"}', values: _x20 1x40 2x10}
      - {series: 'otelcol_journal_items_refused{reason="write_failed"}', values: 0x70}
    alert_rule_test:
      - {alertname: BackendQueueFull, eval_time: 50m}
      - alertname: BackendQueueFull
        eval_time: 22m
        exp_alerts: &BackendQueueFull
          - exp_labels: {severity: critical, reason: journal_full}
            exp_annotations: {summary: "The journal refuses events (journal_full), and their senders will give up."}
      - {alertname: BackendQueueFull, eval_time: 65m, exp_alerts: *BackendQueueFull}

  - name: BackendItemsDropped fires on the first count and on a later one, and ends in between
    interval: 1m
    input_series:
      - {series: 'otelcol_journal_items_dropped{pipeline="traces/jaeger",reason="corrupt"}', values: _x20 1x40 2x10}
    alert_rule_test:
      - {alertname: BackendItemsDropped, eval_time: 50m}
      - alertname: BackendItemsDropped
        eval_time: 22m
        exp_alerts: &BackendItemsDropped
          - exp_labels: {severity: critical, pipeline: traces/jaeger, reason: corrupt}
            exp_annotations: {summary: "Items for traces/jaeger were dropped (corrupt)."}
      - {alertname: BackendItemsDropped, eval_time: 65m, exp_alerts: *BackendItemsDropped}

  - name: dead letters alert for their signal until they are replayed
    interval: 1m
    input_series:
      - {series: 'otelcol_journal_dead_letter_items{pipeline="logs/datadog"}', values: 0x5 3x30 0x10}
      - {series: 'otelcol_journal_dead_letter_items{pipeline="traces/datadog"}', values: 0x5 2x30 0x10}
    alert_rule_test:
      - {alertname: BackendRejectsLogs, eval_time: 40m}
      - {alertname: BackendRejectsSpans, eval_time: 40m}
      - alertname: BackendRejectsLogs
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: logs/datadog}
            exp_annotations: {summary: The dead-letter file of logs/datadog holds 3 log records. Replay or delete them.}
      - alertname: BackendRejectsSpans
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, pipeline: traces/datadog}
            exp_annotations: {summary: The dead-letter file of traces/datadog holds 2 spans. Replay or delete them.}

  - name: GuardFinding fires on the first count and on a later one, and ends in between
    interval: 1m
    input_series:
      - {series: 'otelcol_processor_mcp_guard_findings{rule="MCPG003",server="notes",name="add"}', values: _x20 1x40 2x10}
    alert_rule_test:
      - {alertname: GuardFinding, eval_time: 50m}
      - alertname: GuardFinding
        eval_time: 22m
        exp_alerts: &GuardFinding
          - exp_labels: {severity: warning, rule: MCPG003, server: notes, name: add}
            exp_annotations: {summary: "The MCP server notes broke rule MCPG003 in add. The finding is a log record."}
      - {alertname: GuardFinding, eval_time: 65m, exp_alerts: *GuardFinding}
