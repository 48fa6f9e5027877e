package stdioproxy

import (
	"context"
	"errors"
	"net/http"
)

// ErrUnauthorized means that the collector answered, and rejected the token or its absence.
var ErrUnauthorized = errors.New("HTTP status 401 Unauthorized")

// ProbeCollector posts an empty batch, and returns the error that delivering events would return.
func ProbeCollector(ctx context.Context, config CollectorConfig) error {
	err := newCollectorClient(config).postLines(ctx, []byte("[]"))
	if statusErr, ok := errors.AsType[*statusError](err); ok && statusErr.statusCode == http.StatusUnauthorized {
		return ErrUnauthorized
	}
	return err
}
