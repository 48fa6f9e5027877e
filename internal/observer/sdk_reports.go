package observer

import (
	"fmt"
	"strings"
)

// SDKReports states whether an AgentCat SDK in the server reports its calls to AgentCat. The zero
// value is equivalent to SDKReportsAuto.
type SDKReports string

// The values of SDKReports.
const (
	// SDKReportsAuto detects a reporting SDK from the server's messages.
	SDKReportsAuto SDKReports = "auto"
	// SDKReportsYes withholds every tool call from AgentCat.
	SDKReportsYes SDKReports = "yes"
	// SDKReportsNo sends every call to AgentCat.
	SDKReportsNo SDKReports = "no"
)

// ParseSDKReports parses "auto", "yes" or "no" in any letter case. It also accepts "true" and
// "false", and an empty text for "auto".
func ParseSDKReports(text string) (SDKReports, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "", "auto":
		return SDKReportsAuto, nil
	case "yes", "true":
		return SDKReportsYes, nil
	case "no", "false":
		return SDKReportsNo, nil
	}
	return "", fmt.Errorf("must be auto, yes or no, got %q", text)
}
