package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/sse"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
)

var errNoListResponse = errors.New("the upstream returned no response to " + mcpspec.MethodListTools)

// listProgress is what the responses to one of the proxy's own requests have contained so far.
type listProgress struct {
	hasResponse bool
	// lastEventID is not empty if the stream can be resumed, which must wait for resumeDelay.
	lastEventID string
	resumeDelay time.Duration
}

// sendListRequest sends the proxy's own tools/list request, with the credentials of the call that needs the
// result. It resumes a stream that the server closes before the response, until ctx is done.
func (x *exchange) sendListRequest(ctx context.Context, request []byte) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(x.request.Context(), cancel)()

	progress := &listProgress{resumeDelay: sse.DefaultRetry}
	err := x.fetchListResponse(x.buildListRequest(ctx, request), progress)
	for err == nil && !progress.hasResponse {
		if progress.lastEventID == "" {
			return errNoListResponse
		}
		select {
		case <-time.After(progress.resumeDelay):
			err = x.fetchListResponse(x.buildResumeRequest(ctx, progress.lastEventID), progress)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// fetchListResponse sends request and updates progress. An interrupted body is no error, because it may be resumed.
func (x *exchange) fetchListResponse(request *http.Request, progress *listProgress) error {
	response, err := x.route.transport.Load().RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if x.observed.HasNoResponse && response.StatusCode/100 == 2 {
		progress.hasResponse = true // it arrives on the session's stream
		return nil
	}
	if response.StatusCode != http.StatusOK {
		return errNoListResponse
	}
	body, format := sniffBody(decodeBody(response.Body, getContentEncoding(response.Header)))
	if format != formatJSON {
		x.readListStream(body, progress)
		return nil
	}
	memory := budget.Process.NewReservation()
	defer memory.Release()
	text, isComplete, _ := memory.ReadAvailable(body, -1, x.route.observer.GetMaxMessageBytes())
	progress.hasResponse = isComplete && x.consumeListResponse(text)
	return nil
}

func (x *exchange) readListStream(stream io.Reader, progress *listProgress) {
	capture := newStreamCapture(x)
	defer capture.memory.Release()
	buffer := bufferPool{}.Get()
	defer bufferPool{}.Put(buffer)
	for err := error(nil); err == nil; {
		var readBytes int
		readBytes, err = stream.Read(buffer)
		for chunk := buffer[:readBytes]; len(chunk) > 0; {
			event, n, _ := capture.parseNext(chunk)
			chunk = chunk[n:]
			progress.lastEventID = cmp.Or(event.ID, progress.lastEventID)
			progress.resumeDelay = cmp.Or(event.Retry, progress.resumeDelay)
			progress.hasResponse = event.Data != "" && x.consumeListResponse(event.Data)
			if progress.hasResponse {
				return
			}
		}
	}
	event, exists := capture.takeLastEvent(false)
	progress.hasResponse = exists && x.consumeListResponse(event.Data)
}

// consumeListResponse reports whether text is the response to the proxy's own request, which is not forwarded.
func (x *exchange) consumeListResponse(text string) bool {
	action, isChanged := x.processServerMessage(&observer.Message{From: observer.Server, Text: text, At: time.Now()})
	return isChanged && len(action.Forward) == 0
}

func (x *exchange) buildListRequest(ctx context.Context, body []byte) *http.Request {
	out := x.request.Clone(ctx)
	x.rewriteRequest(out)
	out.RequestURI = ""
	out.TransferEncoding = nil
	out.Close = false
	out.Body = io.NopCloser(bytes.NewReader(body))
	out.ContentLength = int64(len(body))
	for name := range out.Header {
		switch name {
		case mcpspec.HeaderMethod:
			out.Header.Set(name, mcpspec.MethodListTools)
		case mcpspec.HeaderName, headerContentEncoding, "Idempotency-Key", "Expect", "Connection", "Keep-Alive", "Upgrade", "Te", "Proxy-Authorization":
			delete(out.Header, name)
		default:
			if strings.HasPrefix(name, mcpspec.HeaderParamPrefix) {
				delete(out.Header, name)
			}
		}
	}
	return out
}

// buildResumeRequest returns the GET request that continues a stream after the event with lastEventID.
func (x *exchange) buildResumeRequest(ctx context.Context, lastEventID string) *http.Request {
	out := x.buildListRequest(ctx, nil)
	out.Method = http.MethodGet
	out.Body = nil
	out.Header.Del("Content-Type")
	out.Header.Del(mcpspec.HeaderMethod)
	out.Header.Set("Accept", mediatype.EventStream)
	out.Header.Set("Last-Event-Id", lastEventID)
	return out
}
