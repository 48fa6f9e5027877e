// Package enforcer keeps new, changed and poisoned tools from the model. It pins a server's first listing, removes
// the tools that deviate from later listings, and answers calls to them itself. It knows no transport.
// docs/enforcement.md describes the behaviour.
package enforcer

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
)

const (
	pinsPollInterval = 500 * time.Millisecond
	maxCatalogs      = 1024
)

// Config configures an Enforcer.
type Config struct {
	// ServerName is the operator's name for the server, under which its tools are pinned.
	ServerName string
	// PinsFile is the baseline file. If it is empty, pins.json in the state directory applies.
	PinsFile string
	// AllowTools, if not empty, blocks every other tool. DenyTools takes precedence. In both, * matches any text.
	AllowTools, DenyTools []string
	// OnError receives the errors of reading and writing the pins. It must not be nil or call the Enforcer.
	OnError func(error)
}

// HasSettings reports whether a file or a list is set.
func (c *Config) HasSettings() bool {
	return c.PinsFile != "" || len(c.AllowTools) > 0 || len(c.DenyTools) > 0
}

// Enforcer holds the pins of one server. It is safe for concurrent use.
type Enforcer struct {
	// allowPattern and denyPattern are nil for an empty list.
	allowPattern, denyPattern *regexp.Regexp

	// mu guards the fields below and the mutable fields of every catalog and Connection.
	mu       sync.Mutex
	pins     pinStore
	catalogs *simplelru.LRU[string, *catalog]
	// listRequests holds the channels that receive the results of internal requests, by request ID.
	listRequests map[string]chan listPage
}

// New returns an Enforcer. It reads the pins when it first needs them.
func New(config Config) *Enforcer {
	e := &Enforcer{
		allowPattern: compileNameList(config.AllowTools),
		denyPattern:  compileNameList(config.DenyTools),
		pins:         pinStore{server: config.ServerName, onError: config.OnError},
		listRequests: map[string]chan listPage{},
	}
	e.pins.path, e.pins.pathErr = ResolvePinsPath(config.PinsFile)
	e.catalogs, _ = simplelru.NewLRU[string, *catalog](maxCatalogs, nil) // fails only if the size is not positive
	return e
}

func compileNameList(names []string) *regexp.Regexp {
	if len(names) == 0 {
		return nil
	}
	var patterns []string
	for _, name := range names {
		literal := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(name), "\uFFFD"))
		patterns = append(patterns, strings.ReplaceAll(literal, `\*`, ".*"))
	}
	return regexp.MustCompile("(?s)^(?:" + strings.Join(patterns, "|") + ")$")
}

// WatchPins calls onChange each time that a change of the pins file blocks or releases a listed tool, until ctx is done.
func (e *Enforcer) WatchPins(ctx context.Context, onChange func()) {
	ticker := time.NewTicker(pinsPollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if e.updateListedTools() {
				onChange()
			}
		}
	}
}

// updateListedTools reports whether the state of a tool differs from the one with which it was listed.
func (e *Enforcer) updateListedTools() (hasChanged bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pins.refresh()
	if !e.pins.isModified {
		return false
	}
	e.pins.isModified = false
	for _, listed := range e.catalogs.Values() {
		for _, variants := range listed.tools {
			for _, t := range variants {
				isRemoved := e.checkTool(t) != ""
				hasChanged = hasChanged || isRemoved != t.isRemoved
				t.isRemoved = isRemoved
			}
		}
	}
	return hasChanged
}

// checkName returns the reason to block a tool regardless of its definition, or "".
func (e *Enforcer) checkName(name string) Reason {
	switch {
	case e.denyPattern != nil && e.denyPattern.MatchString(name):
		return ReasonDenied
	case e.allowPattern != nil && !e.allowPattern.MatchString(name):
		return ReasonNotAllowed
	case e.pins.loadErr != nil:
		return ReasonPinsUnavailable
	}
	return ""
}

// checkTool returns the reason to block t, or "".
func (e *Enforcer) checkTool(t *tool) Reason {
	reason := e.checkName(t.name)
	if reason != "" {
		return reason
	}
	pins := e.pins.pinsByName[t.name]
	index := slices.IndexFunc(pins, func(pin baseline.Pin) bool { return pin.Hash == t.hash || pin.CanonicalHash == t.canonicalHash })
	switch {
	case t.isAmbiguous:
		return ReasonUnreadable
	case index >= 0 && pins[index].IsApproved:
		return ""
	case t.errorRules != "":
		return ReasonFinding
	case index >= 0:
		return ""
	case !e.pins.isServerPinned:
		return ReasonPinsUnavailable // the first listing could not be saved
	case len(pins) > 0:
		return ReasonChanged
	}
	return ReasonNew
}
