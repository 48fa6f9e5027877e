package deliverystatus

import "errors"

// backpressureError has the text of the error that it wraps.
type backpressureError struct{ error }

func (e backpressureError) Unwrap() error { return e.error }

// MarkBackpressure marks err as a lack of capacity in an exporter, such as a full queue or disk. It says nothing
// about the content of the batch, so a journal retries the batch and never dead-letters its items.
func MarkBackpressure(err error) error { return backpressureError{err} }

// IsBackpressure reports whether err wraps a result of MarkBackpressure.
func IsBackpressure(err error) bool {
	_, found := errors.AsType[backpressureError](err)
	return found
}
