version: "2"
run:
  timeout: 30m
  build-tags: [interop, browser, soak, jaeger, promql, externalbuild, bench]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard: # docs/architecture.md shows the layers
      rules:
        layer-0:
          list-mode: lax
          files:
            - "${base-path}/internal/atomicfile/**"
            - "${base-path}/internal/diskspace/**"
            - "${base-path}/internal/endpoint/**"
            - "${base-path}/internal/jsonlines/**"
            - "${base-path}/internal/mcpspec/**"
            - "${base-path}/internal/origin/**"
            - "${base-path}/internal/process/**"
            - "${base-path}/internal/rawjson/**"
            - "${base-path}/internal/retry/**"
            - "${base-path}/internal/sse/**"
            - "${base-path}/internal/statedir/**"
            - "${base-path}/internal/swar/**"
            - "${base-path}/internal/textdiff/**"
            - "${base-path}/internal/textenc/**"
            - "${base-path}/internal/version/**"
          deny:
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/event, desc: layer 0 must not import layer 1}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/guard, desc: layer 0 must not import layer 1}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/journal, desc: layer 0 must not import layer 1}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage, desc: layer 0 must not import layer 1}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/redact, desc: layer 0 must not import layer 1}
        layers-0-1:
          list-mode: lax
          files:
            - "${base-path}/internal/**"
            - "!${base-path}/internal/enforcer/**"
            - "!${base-path}/internal/injector/**"
            - "!${base-path}/internal/observer/**"
            - "!${base-path}/internal/store/**"
            - "!${base-path}/internal/guard/mcpclient/**"
            - "!${base-path}/internal/guard/scanner/**"
            - "!${base-path}/internal/clientconfig/**"
            - "!${base-path}/internal/collector/**"
            - "!${base-path}/internal/dryrun/**"
            - "!${base-path}/internal/installer/**"
            - "!${base-path}/internal/stdioproxy/**"
            - "!$test"
          deny:
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/enforcer, desc: layers 0 and 1 must not import layer 2}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/injector, desc: layers 0 and 1 must not import layer 2}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/observer, desc: layers 0 and 1 must not import layer 2}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/store, desc: layers 0 and 1 must not import layer 2}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/guard/mcpclient, desc: layers 0 and 1 must not import layer 2}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/guard/scanner, desc: layers 0 and 1 must not import layer 2}
        layers-0-2:
          list-mode: lax
          files:
            - "${base-path}/internal/**"
            - "!${base-path}/internal/clientconfig/**"
            - "!${base-path}/internal/collector/**"
            - "!${base-path}/internal/dryrun/**"
            - "!${base-path}/internal/installer/**"
            - "!${base-path}/internal/stdioproxy/**"
          deny:
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/clientconfig, desc: layers 0 to 2 must not import layer 3}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/collector, desc: layers 0 to 2 must not import layer 3}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/dryrun, desc: layers 0 to 2 must not import layer 3}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/installer, desc: layers 0 to 2 must not import layer 3}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy, desc: layers 0 to 2 must not import layer 3}
        no-collector:
          list-mode: lax
          files:
            - "${base-path}/analysis/**"
            - "${base-path}/cmd/**"
            - "${base-path}/internal/**"
            - "!${base-path}/internal/collector/**"
            - "!${base-path}/internal/dryrun/**"
          deny:
            - {pkg: go.opentelemetry.io, desc: mcptap and mcpguard must not link the Collector}
            - {pkg: github.com/open-telemetry, desc: mcptap and mcpguard must not link the Collector}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/internal/collector, desc: mcptap and mcpguard must not link the Collector}
        no-component:
          list-mode: lax
          files:
            - "${base-path}/analysis/**"
            - "${base-path}/cmd/**"
            - "${base-path}/internal/**"
          deny: &components
            - {pkg: github.com/otelcolmcp/otelcol-mcp/connector, desc: only a collector build imports a component}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/converter, desc: only a collector build imports a component}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/exporter, desc: only a collector build imports a component}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/extension, desc: only a collector build imports a component}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/processor, desc: only a collector build imports a component}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/provider, desc: only a collector build imports a component}
            - {pkg: github.com/otelcolmcp/otelcol-mcp/receiver, desc: only a collector build imports a component}
        metricsconnector: {list-mode: lax, files: ["${base-path}/connector/metricsconnector/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/connector/metricsconnector]}
        posthogexporter: {list-mode: lax, files: ["${base-path}/exporter/posthogexporter/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/exporter/posthogexporter]}
        storeexporter: {list-mode: lax, files: ["${base-path}/exporter/storeexporter/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/exporter/storeexporter]}
        uiextension: {list-mode: lax, files: ["${base-path}/extension/uiextension/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/extension/uiextension]}
        extensionsconverter: {list-mode: lax, files: ["${base-path}/converter/extensionsconverter/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/converter/extensionsconverter]}
        receiverconverter: {list-mode: lax, files: ["${base-path}/converter/receiverconverter/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/converter/receiverconverter]}
        agentcatexporter: {list-mode: lax, files: ["${base-path}/exporter/agentcatexporter/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter]}
        consoleexporter: {list-mode: lax, files: ["${base-path}/exporter/consoleexporter/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/exporter/consoleexporter]}
        localfileexporter: {list-mode: lax, files: ["${base-path}/exporter/localfileexporter/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/exporter/localfileexporter]}
        fitprocessor: {list-mode: lax, files: ["${base-path}/processor/fitprocessor/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/processor/fitprocessor]}
        guardprocessor: {list-mode: lax, files: ["${base-path}/processor/guardprocessor/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor]}
        journalconnector: {list-mode: lax, files: ["${base-path}/connector/journalconnector/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/connector/journalconnector]}
        redactprocessor: {list-mode: lax, files: ["${base-path}/processor/redactprocessor/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor]}
        requiredprovider: {list-mode: lax, files: ["${base-path}/provider/requiredprovider/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/provider/requiredprovider]}
        stateprovider: {list-mode: lax, files: ["${base-path}/provider/stateprovider/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/provider/stateprovider]}
        mcpreceiver: {list-mode: lax, files: ["${base-path}/receiver/mcpreceiver/**"], deny: *components, allow: [github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver]}
    gosec:
      excludes:
        - G104 # errcheck covers unchecked errors
        - G115 # conversions between sizes and offsets
        - G204 # running the user's command is what the wrapper and the scanner are for
        - G304 # so is opening the files that the user names
        - G404 # jitter and seeded tests need no secure randomness
        - G702 # taint analysis of the same commands,
        - G703 # files
        - G704 # and URLs
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/otelcolmcp/otelcol-mcp]
