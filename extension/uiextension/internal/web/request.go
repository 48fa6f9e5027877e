package web

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

const maxLimit = 1000

// request is an HTTP request with the parameters that several views share.
type request struct {
	*http.Request
	handler *Handler
	store   *store.Store
	// query never has the token, so no link built from it does.
	query     url.Values
	timeRange store.Range
	// limit is 0 if the request has none.
	limit, offset, before, start, event int64
}

// newRequest returns a usable request even with an error, for the error page.
func newRequest(h *Handler, httpRequest *http.Request) (*request, error) {
	r := &request{Request: httpRequest, handler: h, store: h.store, query: httpRequest.URL.Query()}
	r.query.Del(tokenParameter)
	var rangeErr error
	r.timeRange, rangeErr = parseRange(r.query)
	err := errors.Join(rangeErr,
		r.parseInt(&r.limit, "limit", 1, maxLimit),
		r.parseInt(&r.offset, "offset", 0, math.MaxInt32),
		r.parseInt(&r.before, "before", 1, math.MaxInt64),
		r.parseInt(&r.start, "start", 1, math.MaxInt64),
		r.parseInt(&r.event, "event", 1, math.MaxInt64))
	if err != nil {
		r.query = url.Values{}
		return r, newBadRequestError(err)
	}
	return r, nil
}

// parseInt leaves destination unchanged if the parameter is absent.
func (r *request) parseInt(destination *int64, name string, minValue, maxValue int64) error {
	text := r.query.Get(name)
	if text == "" {
		return nil
	}
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil || value < minValue || value > maxValue {
		return fmt.Errorf("%s must be an integer between %d and %d, got %.40q", name, minValue, maxValue, text)
	}
	*destination = value
	return nil
}
