package redactprocessor

import (
	"context"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/fingerprint"
)

// A resourceGroup masks one resource, its scopes and their records. A secret in the resource or a
// scope is masked in every record, and one in a record is masked in the resource and the scopes.
type resourceGroup struct {
	*redactProcessor
	resource pcommon.Resource
	// resourceProject is the project of a record that names none.
	resourceProject string
	// knownSecrets is set to the project of the current record.
	knownSecrets fingerprint.Scope
	// sharedWalker visits the resource and the scopes.
	sharedWalker walker
	// recordWalker visits one record at a time.
	recordWalker walker
	// inheritedSecretCount is the number of sharedWalker's secrets that were found in the resource and the scopes.
	inheritedSecretCount int
	// attributeBuffer is reused for the unmasked attributes of the current record.
	attributeBuffer []attributeChange
}

// openGroup scans the resource and the scopes, which walkShared visits.
func (p *redactProcessor) openGroup(resource pcommon.Resource, walkShared func(*walker)) *resourceGroup {
	g := p.groupPool.Get().(*resourceGroup)
	g.resource = resource
	g.resourceProject = otelmap.GetText(resource.Attributes(), event.AttrProjectID)
	g.knownSecrets.SetProject(g.resourceProject)
	g.sharedWalker.startScan(p.redactor, false)
	collector := secretCollector{finder: &g.knownSecrets}
	if g.knownSecrets.HasSecrets() {
		g.sharedWalker.record.SetSecretFinder(&collector)
	}
	walkShared(&g.sharedWalker)
	for _, secret := range collector.secrets {
		g.sharedWalker.record.AddSecret(secret)
	}
	g.inheritedSecretCount = len(g.sharedWalker.record.GetSecrets())
	return g
}

// A secretCollector lists known secrets instead of reporting them. In a resource they are masked as echoes, so that
// a span's resource gets the same marker as that of the log record in which the secret was first found.
type secretCollector struct {
	finder  redact.SecretFinder
	secrets []string
}

func (c *secretCollector) FindSecrets(plainText string, _ func(start, end int)) {
	c.finder.FindSecrets(plainText, func(start, end int) { c.secrets = append(c.secrets, strings.Clone(plainText[start:end])) })
}

// close masks the resource and the scopes, and returns g to the pool.
func (g *resourceGroup) close(ctx context.Context, walkShared func(*walker)) {
	if g.sharedWalker.finishScan() {
		walkShared(&g.sharedWalker)
		g.telemetry.countMarkers(ctx, g.sharedWalker.record.GetHits())
	}
	g.sharedWalker.record.Release()
	g.resource = pcommon.Resource{}
	g.resourceProject = ""
	g.groupPool.Put(g)
}

// startRecord starts recordWalker with the known secrets and with secrets. The caller releases the returned Record.
func (g *resourceGroup) startRecord(isEvent bool, secrets []string) *redact.Record {
	g.recordWalker.startScan(g.redactor, isEvent)
	record := g.recordWalker.record
	if g.knownSecrets.HasSecrets() {
		record.SetSecretFinder(&g.knownSecrets)
	}
	for _, secret := range secrets {
		record.AddSecret(secret)
	}
	return record
}

// scanRecord scans the strings that walk visits, and reports whether any of them must be masked.
func (g *resourceGroup) scanRecord(walk func(*walker)) bool {
	record := g.recordWalker.record
	walk(&g.recordWalker)
	shared := g.sharedWalker.record
	shared.AddSecretsOf(record)
	for _, secret := range shared.GetSecrets()[:g.inheritedSecretCount] {
		record.AddSecret(secret)
	}
	return g.recordWalker.finishScan()
}

// writeMarkers masks what scanRecord found.
func (g *resourceGroup) writeMarkers(ctx context.Context, walk func(*walker)) []redact.Hit {
	walk(&g.recordWalker)
	hits := g.recordWalker.record.GetHits()
	g.telemetry.countMarkers(ctx, hits)
	return hits
}
