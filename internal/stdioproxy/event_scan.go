package stdioproxy

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/fingerprint"
)

// eventScan is the search for the secrets of one event, after its first field: the parameters.
type eventScan struct {
	record       *redact.Record
	knownSecrets fingerprint.Scope
	input        scanInput
}

// scanInput is everything that the result of startScan depends on.
type scanInput struct {
	projectID, toolName string
	parameters          rawjson.Value
	storeGeneration     int
}

func newScanInput(e *event.Event, store *fingerprint.Store) scanInput {
	return scanInput{projectID: e.ProjectID, toolName: e.ResourceName, parameters: e.Parameters, storeGeneration: store.GetGeneration()}
}

// startScan scans input.parameters. The caller must release the scan's record.
func startScan(input scanInput, store *fingerprint.Store) *eventScan {
	scan := &eventScan{record: redact.GetBuiltin().NewRecord(), knownSecrets: store.NewScope(nil), input: input}
	scan.knownSecrets.SetProject(input.projectID)
	if scan.knownSecrets.HasSecrets() {
		scan.record.SetSecretFinder(&scan.knownSecrets)
	}
	scan.record.SetToolName(input.toolName)
	scan.record.Add(redact.Field{Key: "parameters", Text: string(input.parameters), Kind: redact.JSON})
	// If the arguments name a credential, this scans them again. Later, it would scan the result again too.
	scan.record.Resolve()
	return scan
}
