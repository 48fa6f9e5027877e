package event

import (
	"strconv"
	"strings"
)

// callerErrorTypes maps the JSON-RPC codes that indicate a caller error, not a server error, to their type names.
var callerErrorTypes = map[int64]string{
	-32700: "ParseError",
	-32600: "InvalidRequest",
	-32601: "MethodNotFound",
	-32602: "InvalidParams",
	-32002: "ResourceNotFound",
}

const (
	internalErrorCode = -32603
	internalErrorType = "InternalError"
	otherErrorPrefix  = "JsonRpcError("
)

// FormatRPCErrorType returns the "type" member of an event's error for a JSON-RPC error code.
func FormatRPCErrorType(code int64) string {
	if name, ok := callerErrorTypes[code]; ok {
		return name
	}
	if code == internalErrorCode {
		return internalErrorType
	}
	return otherErrorPrefix + strconv.FormatInt(code, 10) + ")"
}

// ParseRPCErrorType is the inverse of FormatRPCErrorType. It returns false if errorType is not a JSON-RPC error.
func ParseRPCErrorType(errorType string) (int64, bool) {
	if digits, ok := strings.CutPrefix(errorType, otherErrorPrefix); ok {
		code, err := strconv.ParseInt(strings.TrimSuffix(digits, ")"), 10, 64)
		return code, err == nil
	}
	for code, name := range callerErrorTypes {
		if name == errorType {
			return code, true
		}
	}
	return internalErrorCode, errorType == internalErrorType
}

// IsCallerError reports whether code indicates a caller error, for which the semantic conventions leave the status of
// a server span unset.
func IsCallerError(code int64) bool { return callerErrorTypes[code] != "" }
