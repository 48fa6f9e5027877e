package delivery

import (
	"context"
	"fmt"
	"net/http/httptrace"
	"sync/atomic"
)

// sendBatch passes batch to pipeline, and reports whether the pipeline made an HTTP request for it. It converts
// a panic into an error, because the item that causes it would otherwise end every run of the collector.
func sendBatch(ctx context.Context, pipeline Pipeline, batch *decodedBatch) (isHTTP bool, err error) {
	if batch.decodeErr != nil {
		return false, batch.decodeErr
	}
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the pipeline panicked: %v", value)
		}
	}()
	var hasRequest atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { hasRequest.Store(true) }})
	err = pipeline.Send(ctx, batch.items)
	return hasRequest.Load(), err
}
