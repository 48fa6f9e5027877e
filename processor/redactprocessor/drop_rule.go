package redactprocessor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gobwas/glob"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// A dropRule removes an event, or only fields if that is not empty. Its conditions read only attributes
// that an event's span and log record share, so the result is the same for both.
type dropRule struct {
	name string
	// method is nil if the rule applies to every method.
	method     *methodPattern
	conditions []condition
	fields     []*droppedField
}

// A condition is true if attribute matches value. The record's attribute takes precedence over the resource's.
type condition struct {
	attribute string
	value     *glob.Pattern
}

func compileDropRules(configs []DropRule) ([]dropRule, error) {
	rules := make([]dropRule, len(configs))
	var errs []error
	for i := range configs {
		rules[i].name = cmp.Or(configs[i].Name, "drop-"+strconv.Itoa(i))
		if err := rules[i].compile(&configs[i]); err != nil {
			errs = append(errs, fmt.Errorf("drop::%d: %w", i, err))
		}
	}
	return rules, errors.Join(errs...)
}

func (rule *dropRule) compile(cfg *DropRule) error {
	type setting struct{ key, attribute, pattern string }
	var settings []setting
	for _, s := range []setting{
		{"tool", event.AttrToolName, cfg.Tool}, {"server", event.AttrServerName, cfg.Server}, {"client", event.AttrClientName, cfg.Client},
	} {
		if s.pattern != "" {
			settings = append(settings, s)
		}
	}
	for attribute, pattern := range cfg.Attributes {
		settings = append(settings, setting{"attributes::" + attribute, attribute, pattern})
	}
	for _, s := range settings {
		value, err := glob.Compile(s.pattern)
		if err != nil {
			return fmt.Errorf("%s: %q is not a valid glob pattern: %w", s.key, s.pattern, err)
		}
		rule.conditions = append(rule.conditions, condition{s.attribute, value})
	}
	if cfg.Method != "" {
		var err error
		if rule.method, err = compileMethodPattern(cfg.Method); err != nil {
			return fmt.Errorf("method: %w", err)
		}
	}
	if len(settings) == 0 && rule.method == nil && len(cfg.Fields) == 0 {
		return errors.New("has no condition, so it would drop every event; set method, tool, server, client, attributes or fields")
	}
	if cfg.Fields != nil && len(cfg.Fields) == 0 {
		return errors.New("fields: must not be empty; name a field, or omit the key to drop the whole event")
	}
	for _, path := range cfg.Fields {
		f, err := newDroppedField(rule.name, path)
		if err != nil {
			return fmt.Errorf("fields: %w", err)
		}
		rule.fields = append(rule.fields, f)
	}
	return nil
}

func (rule *dropRule) matches(resource, attributes pcommon.Map) bool {
	for _, c := range rule.conditions {
		value, ok := lookupAttribute(resource, attributes, c.attribute)
		if !ok || !c.value.Match(value.AsString()) {
			return false
		}
	}
	return rule.method == nil || rule.method.matches(resource, attributes)
}

func lookupAttribute(resource, attributes pcommon.Map, key string) (pcommon.Value, bool) {
	if value, ok := attributes.Get(key); ok {
		return value, true
	}
	return resource.Get(key)
}

// A dropMatch is the combined effect of the drop rules that match one record.
type dropMatch struct {
	// recordRule names the first rule that drops the whole record, or is empty.
	recordRule string
	fields     []*droppedField
}

func matchDropRules(rules []dropRule, resource, attributes pcommon.Map) (match dropMatch) {
	for i := range rules {
		rule := &rules[i]
		if !rule.matches(resource, attributes) {
			continue
		}
		if len(rule.fields) == 0 {
			return dropMatch{recordRule: rule.name}
		}
		match.fields = append(match.fields, rule.fields...)
	}
	return match
}

func (m dropMatch) dropsRecord() bool { return m.recordRule != "" }

func (m dropMatch) isEmpty() bool { return !m.dropsRecord() && len(m.fields) == 0 }

// isEqual compares fields by value, because each pipeline of a component compiles its own rules.
func (m dropMatch) isEqual(other dropMatch) bool {
	isSameField := func(a, b *droppedField) bool { return a.rule == b.rule && a.path == b.path }
	return m.recordRule == other.recordRule && slices.EqualFunc(m.fields, other.fields, isSameField)
}

func (m dropMatch) merge(other dropMatch) dropMatch {
	return dropMatch{recordRule: cmp.Or(m.recordRule, other.recordRule), fields: slices.Concat(m.fields, other.fields)}
}
