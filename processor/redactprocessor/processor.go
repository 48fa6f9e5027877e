package redactprocessor

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/processor"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/fingerprint"
)

type redactProcessor struct {
	// config is the same pointer in every pipeline of one component, and is the key of its cached results.
	config    *Config
	redactor  *redact.Redactor
	dropRules []dropRule
	// ruleNames holds the name of every rule that can write a marker.
	ruleNames map[string]bool
	telemetry *telemetry
	groupPool sync.Pool

	// getStore opens the store on first use, so that validating a configuration creates no file.
	getStore func() *fingerprint.Store
	// registerConsumer, if not nil, announces the processor to package eventpayload.
	registerConsumer   func() (unregister func())
	unregisterConsumer func()
}

func newProcessor(set processor.Settings, cfg *Config, registerConsumer func() (unregister func())) (*redactProcessor, error) {
	redactor, drops, err := cfg.compile()
	if err != nil {
		return nil, err
	}
	telemetry, err := newTelemetry(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	p := &redactProcessor{
		config: cfg, redactor: redactor, dropRules: drops, ruleNames: collectRuleNames(redactor), telemetry: telemetry,
		getStore: sync.OnceValue(fingerprint.GetStore), registerConsumer: registerConsumer,
	}
	p.groupPool.New = func() any {
		return &resourceGroup{redactProcessor: p, knownSecrets: p.getStore().NewScope(cfg.DisabledRules)}
	}
	return p, nil
}

func collectRuleNames(redactor *redact.Redactor) map[string]bool {
	names := map[string]bool{"withheld-too-large": true, "withheld-too-deep": true, ruleWithheldFailure: true}
	for _, name := range redactor.ListRules() {
		names[name] = true
	}
	return names
}

func (p *redactProcessor) start(context.Context, component.Host) error {
	p.getStore()
	if p.registerConsumer != nil {
		p.unregisterConsumer = p.registerConsumer()
	}
	return nil
}

func (p *redactProcessor) shutdown(context.Context) error {
	if p.unregisterConsumer != nil {
		p.unregisterConsumer()
	}
	return nil
}
