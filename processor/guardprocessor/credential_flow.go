package guardprocessor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/pins"
)

const (
	// argumentsKind is the kind of a finding in the arguments of a call.
	argumentsKind guard.Kind = "arguments"
	// maxCredentialOrigins is the number of credentials whose origin is remembered.
	maxCredentialOrigins = 10_000
)

// credentialOrigin is the call that first returned a credential.
type credentialOrigin struct{ server, name string }

// credentialOrigins maps the fingerprint of a credential to its origin. It is safe for concurrent use.
type credentialOrigins struct {
	originByFingerprint *lru.Cache[string, credentialOrigin]
}

func newCredentialOrigins() *credentialOrigins {
	cache, _ := lru.New[string, credentialOrigin](maxCredentialOrigins) // fails only for a size below one
	return &credentialOrigins{cache}
}

// findFlows returns a finding for each credential in the request of source that another server returned, and
// remembers the credentials in its result.
func (c *credentialOrigins) findFlows(source sourceEvent) (findings []finding) {
	requestFingerprints := splitList(source.getAttribute(event.AttrRequestSecrets))
	resultFingerprints := splitList(source.getAttribute(event.AttrResultSecrets))
	if len(requestFingerprints)+len(resultFingerprints) == 0 {
		return nil
	}
	call := credentialOrigin{
		server: strings.Clone(source.getServerName()),
		name:   strings.Clone(cmp.Or(source.getAttribute(event.AttrToolName), source.getMethod())),
	}
	rule, _ := guard.LookupRule(guard.CredentialFlowRule)
	for _, fingerprint := range requestFingerprints {
		origin, found := c.originByFingerprint.Get(fingerprint)
		if !found || origin.server == call.server {
			continue
		}
		findings = append(findings, finding{
			Rule: rule.ID, Severity: rule.Severity,
			Message: fmt.Sprintf("%s, from a result of %s on server %s", rule.Title, formatLabel(origin.name), formatLabel(origin.server)),
			key:     pins.ComputeDigest(rule.ID, fingerprint, call.server, call.name, source.getAttribute(event.AttrSessionID)),
			server:  call.server, kind: argumentsKind, name: call.name, hash: fingerprint,
		})
	}
	for _, fingerprint := range resultFingerprints {
		if !slices.Contains(requestFingerprints, fingerprint) { // a server that echoes its input is not the origin
			c.originByFingerprint.ContainsOrAdd(strings.Clone(fingerprint), call)
		}
	}
	return findings
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
