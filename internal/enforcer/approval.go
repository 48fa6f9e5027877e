package enforcer

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// PendingTool is a blocked definition that awaits approval. Its texts are from the server, and are not escaped.
type PendingTool struct {
	baseline.Pin
	// Reason is ReasonNew, ReasonChanged, or ReasonFinding if the definition is the pinned one.
	Reason Reason
	// Diff compares the definition with the pinned one, or with nothing if that is the same or unknown.
	Diff     string
	Findings []guard.Finding
}

// ListPending returns the tools that await approval in the pins at pinsPath.
func ListPending(pinsPath string) (tools []PendingTool, err error) {
	pins, err := baseline.LoadOrEmpty(pinsPath)
	if err != nil {
		return nil, err
	}
	pending, err := baseline.LoadOrEmpty(pinsPath + pendingSuffix)
	if err != nil {
		return nil, err
	}
	pinsByKey := map[baseline.Key]baseline.Pin{}
	for _, pin := range pins.Pins {
		pinsByKey[pin.GetDefinitionKey()] = pin
	}
	for _, pin := range pending.Pins {
		pinned, isPinned := pinsByKey[pin.GetDefinitionKey()]
		reason := ReasonNew
		if pinned.Hash == pin.Hash {
			reason = ReasonFinding
			pinned.Definition = nil
		} else if isPinned {
			reason = ReasonChanged
		}
		findings := guard.CheckDefinition(guard.Definition{Kind: pin.Kind, Name: pin.Name, JSON: rawjson.Value(pin.Definition)})
		tools = append(tools, PendingTool{Pin: pin, Reason: reason, Diff: baseline.FormatDiff(pinned.Definition, pin.Definition), Findings: findings})
	}
	return tools, nil
}

// Approve pins exactly the definitions in tools, even if the server has listed others since ListPending.
func Approve(pinsPath string, tools []PendingTool) error {
	approvedKeys := map[baseline.Key]bool{}
	for i := range tools {
		approvedKeys[tools[i].Key] = true
		approvedKeys[tools[i].GetDefinitionKey()] = true
	}
	err := updateFile(pinsPath, pinsPath, func(file *baseline.File) bool {
		file.Pins = slices.DeleteFunc(file.Pins, func(pin baseline.Pin) bool { return approvedKeys[pin.GetDefinitionKey()] })
		for i := range tools {
			pin := tools[i].Pin
			pin.IsApproved = true
			file.Pins = append(file.Pins, pin)
		}
		return true
	})
	if err != nil {
		return err
	}
	return updateFile(pinsPath, pinsPath+pendingSuffix, func(file *baseline.File) bool {
		file.Pins = slices.DeleteFunc(file.Pins, func(pin baseline.Pin) bool { return approvedKeys[pin.Key] })
		return true
	})
}
