package stdioproxy

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// The standard OpenTelemetry variables that name and describe the server.
const (
	serviceNameVariable        = "OTEL_SERVICE_NAME"
	resourceAttributesVariable = "OTEL_RESOURCE_ATTRIBUTES"
)

// identity is what the operator has stated about the server.
type identity struct {
	// name is empty if the name that the server reports applies.
	name string
	// resource excludes service.name.
	resource []event.Pair
}

// resolveIdentity combines name with the environment. If it returns an error, the identity lacks only
// the malformed attribute.
func resolveIdentity(name string, getenv func(string) string) (resolved identity, err error) {
	attributeName := ""
	for i, item := range strings.Split(getenv(resourceAttributesVariable), ",") {
		key, value, hasValue := strings.Cut(item, "=")
		key = decodeAttributeText(key)
		value = decodeAttributeText(value)
		switch {
		case strings.TrimSpace(item) == "":
		case key == "" || !hasValue:
			// The item is omitted, because it may contain a credential.
			err = fmt.Errorf("ignoring item %d of %s, which must have the form key=value", i+1, resourceAttributesVariable)
		case key == event.AttrServerName:
			attributeName = value
		default:
			resolved.resource = append(resolved.resource, event.Pair{Key: key, Value: value})
		}
	}
	resolved.name = cmp.Or(name, strings.TrimSpace(getenv(serviceNameVariable)), attributeName)
	return resolved, err
}

// decodeAttributeText decodes percent-encoding. Text that is not validly encoded, such as "50%", is literal.
func decodeAttributeText(text string) string {
	text = strings.TrimSpace(text)
	decoded, err := url.PathUnescape(text)
	if err != nil {
		decoded = text
	}
	return strings.ToValidUTF8(decoded, "\uFFFD")
}
