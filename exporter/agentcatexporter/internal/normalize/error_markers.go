package normalize

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

// removeErrorMarkers removes truncation markers from the frames and chained_errors of an error, because
// AgentCat does not group an error in which one of their elements is not a complete object. The result is
// never longer than errorValue.
func removeErrorMarkers(errorValue rawjson.Value) rawjson.Value {
	errorValue = removeFrameMarkers(errorValue)
	return rewriteObjectArray(errorValue, "chained_errors", func(cause rawjson.Value) rawjson.Value {
		return removeFrameMarkers(removeMarkerMember(cause, "message"))
	})
}

func removeFrameMarkers(errorValue rawjson.Value) rawjson.Value {
	return rewriteObjectArray(errorValue, "frames", func(frame rawjson.Value) rawjson.Value {
		return removeMarkerMember(frame, "filename", "function")
	})
}

// rewriteObjectArray applies rewrite to each element of the array at key, and omits markers and empty results.
// It removes the member if a marker replaced the whole array.
func rewriteObjectArray(parent rawjson.Value, key string, rewrite func(rawjson.Value) rawjson.Value) rawjson.Value {
	array := parent.Get(key)
	if isMarker(array) {
		return parent.Without(key)
	}
	var elements []rawjson.Value
	isModified := false
	for element := range array.Elements() {
		var rewritten rawjson.Value
		if !isMarker(element) {
			rewritten = rewrite(element)
		}
		if rewritten != "" {
			elements = append(elements, rewritten)
		}
		isModified = isModified || rewritten != element
	}
	if !isModified {
		return parent
	}
	return parent.With(key, rawjson.NewArray(elements...))
}

// removeMarkerMember returns object without the member that ends a truncated object, or "" if the
// truncation removed one of requiredKeys.
func removeMarkerMember(object rawjson.Value, requiredKeys ...string) rawjson.Value {
	if object.Get(truncate.Ellipsis) == "" {
		return object
	}
	for _, key := range requiredKeys {
		if object.Get(key) == "" {
			return ""
		}
	}
	return object.Without(truncate.Ellipsis)
}

func isMarker(value rawjson.Value) bool { return truncate.IsPlaceholder(value.Str()) }
