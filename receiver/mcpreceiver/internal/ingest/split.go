package ingest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// maxRequestEvents is the maximum number of events in one request.
const maxRequestEvents = 100_000

// splitObjects returns the objects in text, which is one object, an array of objects, or JSON Lines.
func splitObjects(text string) ([]rawjson.Value, error) {
	var objects []rawjson.Value
	appendObject := func(value rawjson.Value) error {
		if value.Kind() != rawjson.Object {
			return &httpError{http.StatusBadRequest, fmt.Sprintf("event %d is not a JSON object", len(objects)+1)}
		}
		objects = append(objects, value)
		if len(objects) > maxRequestEvents {
			return &httpError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body contains more than %d events", maxRequestEvents)}
		}
		return nil
	}
	for offset := 0; ; {
		value, nextOffset, err := rawjson.ParseAt(text, offset)
		if syntaxErr, ok := errors.AsType[*rawjson.SyntaxError](err); ok {
			lineNumber := 1 + strings.Count(text[:syntaxErr.Offset], "\n")
			return nil, &httpError{http.StatusBadRequest, fmt.Sprintf("invalid JSON on line %d: %v", lineNumber, err)}
		}
		if value.Kind() != rawjson.Array {
			err = appendObject(value)
		}
		for element := range value.Elements() {
			if err = appendObject(element); err != nil {
				break
			}
		}
		offset = nextOffset
		if err != nil || offset == len(text) {
			return objects, err
		}
	}
}
