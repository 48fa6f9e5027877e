package proxy

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
)

const headerContentEncoding = "Content-Encoding"

// maxDecodedBytes limits the output of a decompression bomb.
const maxDecodedBytes = 1 << 30

func getContentEncoding(header http.Header) string {
	if encoding := strings.ToLower(strings.TrimSpace(header.Get(headerContentEncoding))); encoding != "identity" {
		return encoding
	}
	return ""
}

func canDecode(encoding string) bool {
	return encoding == "" || encoding == "gzip" || encoding == "deflate"
}

// restrictAcceptEncoding limits Accept-Encoding to the encodings that lazyDecoder supports, or to identity if
// isEditing is true.
func restrictAcceptEncoding(header http.Header, isEditing bool) {
	const name = "Accept-Encoding"
	if _, isPresent := header[name]; !isPresent {
		return
	}
	var supported []string
	for item := range strings.SplitSeq(strings.Join(header[name], ","), ",") {
		encoding, _, _ := strings.Cut(item, ";")
		encoding = strings.ToLower(strings.TrimSpace(encoding))
		if !isEditing && encoding != "" && canDecode(encoding) {
			supported = append(supported, strings.TrimSpace(item))
		}
	}
	if len(supported) == 0 {
		supported = []string{"identity"}
	}
	header.Set(name, strings.Join(supported, ", "))
}

// lazyDecoder decompresses source. It does not read source before the first Read, so that the headers of a
// stream are sent before its first event arrives.
type lazyDecoder struct {
	encoding string
	source   io.Reader
	decoded  io.Reader
}

func (d *lazyDecoder) Read(buffer []byte) (int, error) {
	if d.decoded == nil {
		var decoded io.Reader
		err := errors.New("the Content-Encoding must be gzip or deflate")
		switch d.encoding {
		case "gzip":
			decoded, err = gzip.NewReader(d.source)
		case "deflate":
			decoded, err = zlib.NewReader(d.source)
		}
		if err != nil {
			return 0, err
		}
		d.decoded = decoded
	}
	return d.decoded.Read(buffer)
}

// decodeBody returns body without its Content-Encoding, which may be empty.
func decodeBody(body io.ReadCloser, encoding string) io.ReadCloser {
	if encoding == "" {
		return body
	}
	return struct {
		io.Reader
		io.Closer
	}{&lazyDecoder{encoding: encoding, source: body}, body}
}

// decodeAll returns the decoded body, and false if body is corrupt, or exceeds maxBytes or the memory budget.
func (x *exchange) decodeAll(encoding, body string, maxBytes int) (string, bool) {
	text, isComplete, _ := x.editMemory.ReadAvailable(&lazyDecoder{encoding: encoding, source: strings.NewReader(body)}, -1, maxBytes)
	return text, isComplete
}

// decodingSink decodes the copy of a body; the recipient receives the original bytes.
type decodingSink struct {
	*io.PipeWriter
	done chan struct{}
}

var errBodyIncomplete = errors.New("the body is incomplete")

func newDecodingSink(encoding string, destination bodySink, dispatcher *dispatcher) bodySink {
	encoded, writer := io.Pipe()
	s := decodingSink{writer, make(chan struct{})}
	go func() {
		defer close(s.done)
		defer encoded.Close() // unblocks the writer if decoding fails
		_, err := io.Copy(destination, io.LimitReader(&lazyDecoder{encoding: encoding, source: encoded}, maxDecodedBytes))
		if err != nil && !errors.Is(err, errBodyIncomplete) {
			dispatcher.countUnrecorded(reasonUnreadable, 1, err)
		}
		destination.finish(err == nil)
	}()
	return s
}

// Write returns once the destination has all that chunk decodes to.
func (s decodingSink) Write(chunk []byte) (int, error) {
	n, err := s.PipeWriter.Write(chunk)
	if err == nil {
		_, err = s.PipeWriter.Write(nil) // blocks until the decoder asks for more input
	}
	return n, err
}

func (s decodingSink) finish(isComplete bool) {
	if isComplete {
		_ = s.Close()
	} else {
		s.CloseWithError(errBodyIncomplete)
	}
	<-s.done
}
