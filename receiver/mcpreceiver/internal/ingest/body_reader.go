package ingest

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
)

// readBody returns the body of r as UTF-8 text, and reserves its size in memory.
func (h *Handler) readBody(w http.ResponseWriter, r *http.Request, memory *budget.Reservation) (string, error) {
	if r.ContentLength > int64(h.maxBodyBytes) {
		return "", h.newTooLargeError()
	}
	body, _, err := memory.ReadRequestBody(r.Context(), memory.WatchBody(w, r.Body), r.ContentLength, h.maxBodyBytes)
	if err != nil {
		return "", h.convertReadError(err)
	}
	if len(body) > h.maxBodyBytes {
		return "", h.newTooLargeError()
	}
	return decodeText(body), nil
}

func (h *Handler) convertReadError(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return h.newTooLargeError()
	}
	if budget.IsBudgetError(err) {
		return err
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &httpError{http.StatusRequestTimeout, "reading the body exceeded ingest::read_timeout"}
	}
	return &httpError{http.StatusBadRequest, "cannot read the body: " + err.Error()}
}

func (h *Handler) newTooLargeError() error {
	return &httpError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body exceeds %d bytes (ingest::max_request_body_size)", h.maxBodyBytes)}
}

// decodeText returns body as valid UTF-8, with U+FFFD for invalid bytes.
func decodeText(body string) string {
	if utf8.ValidString(body) { // the decoders would copy it
		return strings.TrimPrefix(body, "\uFEFF")
	}
	text, _ := unicode.UTF8.NewDecoder().String(textenc.Decode(body)) // replaces invalid bytes, so it returns no error
	return text
}

// reserveDecoderMemory accounts for the decompressor that confighttp creates in next, before the Handler runs.
func (h *Handler) reserveDecoderMemory(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if encoding := r.Header.Get("Content-Encoding"); encoding != "" {
			memory := budget.Process.NewReservation()
			defer memory.Release()
			if err := memory.Resize(r.Context(), h.estimateDecoderBytes(encoding)); err != nil {
				h.refuseRequest(w, r, err)
				return
			}
			r = r.WithContext(r.Context()) // a copy, because the server inspects the Body of its own Request
			r.Body = memory.WatchBody(w, r.Body)
		}
		next.ServeHTTP(w, r)
	})
}

func (h *Handler) estimateDecoderBytes(encoding string) int {
	switch strings.ToLower(encoding) {
	case "snappy":
		return h.maxBodyBytes // the block format is decoded in one piece
	case "zstd", "lz4":
		return 8 << 20
	}
	return 128 << 10
}
