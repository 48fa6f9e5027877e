package delivery

import (
	"context"
	"errors"
	"regexp"
	"syscall"
	"time"

	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	maxErrorBytes = 600
	maxRetryAfter = time.Minute
)

var (
	// urlPattern captures the scheme and the host. The user information, path and query can hold a credential.
	urlPattern = regexp.MustCompile(`([a-zA-Z][\w+.-]*://)(?:[^\s/?#"]*@)?([^\s/?#"]*)[^\s"]*`)
	// throttlePattern matches the text of exporterhelper.NewThrottleRetry, whose type is not exported.
	throttlePattern = regexp.MustCompile(`Throttle \(([^)]+)\), error: `)
)

// describeError returns the text of a pipeline's error without credentials, for logs and status.
func describeError(err error) string {
	text := redact.GetBuiltin().MaskText(urlPattern.ReplaceAllString(err.Error(), "$1$2"))
	return textenc.EscapeNonPrintable(truncate.JSON(rawjson.Quote(text), maxErrorBytes).Str())
}

// isResourceError reports whether err names a full queue, a failed system call or a timeout, which are not
// caused by the content of a batch.
func isResourceError(err error) bool {
	_, isSystemError := errors.AsType[syscall.Errno](err)
	isQueueFull := deliverystatus.IsBackpressure(err) || errors.Is(err, exporterhelper.ErrQueueIsFull)
	return isQueueFull || isSystemError || errors.Is(err, context.DeadlineExceeded)
}

// parseRetryAfter returns the delay that the destination asked for, or 0.
func parseRetryAfter(err error) time.Duration {
	match := throttlePattern.FindStringSubmatch(err.Error())
	if match == nil {
		return 0
	}
	delay, _ := time.ParseDuration(match[1])
	return min(max(delay, 0), maxRetryAfter)
}
