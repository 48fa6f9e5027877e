package posthogexporter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

const (
	batchPath = "/batch/"
	// maxBatchBytes limits the events of one request, before compression.
	maxBatchBytes    = 900_000
	maxRetryAfter    = time.Minute
	maxResponseBytes = 4 << 10
)

type posthogExporter struct {
	config   *Config
	settings component.TelemetrySettings
	batchURL string
	client   *http.Client
}

func (e *posthogExporter) createClient(ctx context.Context, host component.Host) (err error) {
	if e.client, err = e.config.ClientConfig.ToClient(ctx, host.GetExtensions(), e.settings); err != nil {
		return err
	}
	// A redirect can turn the POST into a GET that succeeds without the events.
	e.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return nil
}

// exportLogs may send several requests. A retry repeats them all, and PostHog drops the repeats by uuid.
func (e *posthogExporter) exportLogs(ctx context.Context, logs plog.Logs) error {
	var batch []rawjson.Value
	batchBytes := 0
	for _, resourceLogs := range logs.ResourceLogs().All() {
		for _, scopeLogs := range resourceLogs.ScopeLogs().All() {
			for _, record := range scopeLogs.LogRecords().All() {
				captureEvent := encodeCaptureEvent(resourceLogs.Resource(), record)
				if captureEvent == "" {
					continue
				}
				if batchBytes+len(captureEvent) > maxBatchBytes {
					if err := e.postBatch(ctx, batch); err != nil {
						return err
					}
					batch = nil
					batchBytes = 0
				}
				batch = append(batch, captureEvent)
				batchBytes += len(captureEvent)
			}
		}
	}
	return e.postBatch(ctx, batch)
}

func (e *posthogExporter) postBatch(ctx context.Context, batch []rawjson.Value) error {
	if len(batch) == 0 {
		return nil
	}
	// The body has no sent_at: PostHog would shift the timestamps by it, and a retry would no longer match.
	body := new(rawjson.Builder).AddString("api_key", e.config.getAPIKey()).AddRaw("batch", rawjson.NewArray(batch...)).Build()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.batchURL, strings.NewReader(string(body)))
	if err != nil {
		return consumererror.NewPermanent(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", libraryName+"/"+version.String())
	response, err := e.client.Do(request)
	if err != nil {
		return fmt.Errorf("request to PostHog failed: %w", cmp.Or(errors.Unwrap(err), err)) // without the URL
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxResponseBytes) // frees the connection
	return classifyResponse(response)
}

// classifyResponse returns a permanent error only for a status that the events can have caused. It does not
// quote the body, which may repeat api_key.
func classifyResponse(response *http.Response) error {
	err := fmt.Errorf("PostHog responded with HTTP status %d", response.StatusCode)
	switch status := response.StatusCode; {
	case status >= http.StatusOK && status < http.StatusMultipleChoices:
		return nil
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge:
		return consumererror.NewPermanent(err)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%w; check api_key, and that endpoint is in the project's region", err)
	}
	return exporterhelper.NewThrottleRetry(err, retry.ParseRetryAfter(response.Header, maxRetryAfter))
}
