package proxy

import (
	"errors"
	"io"
	"sync"
)

// prefixedBody yields prefix, which was already read from a body, and then the rest of that body.
type prefixedBody struct {
	io.ReadCloser
	prefix string
	// err, if not nil, is the error with which the body ended after prefix.
	err error
	// onPrefixRead, if not nil, is called when prefix is no longer referenced.
	onPrefixRead func()
}

func (b *prefixedBody) Read(buffer []byte) (int, error) {
	if b.prefix == "" && b.err == nil {
		return b.ReadCloser.Read(buffer)
	}
	n := copy(buffer, b.prefix)
	if n < len(b.prefix) {
		b.prefix = b.prefix[n:]
		return n, nil
	}
	b.prefix = ""
	if b.onPrefixRead != nil {
		b.onPrefixRead()
	}
	return n, b.err
}

// bodySink receives the copy of a body.
type bodySink interface {
	io.Writer
	// finish is called once. isComplete is false if the body ended before io.EOF.
	finish(isComplete bool)
}

// teeReader copies a body to a bodySink while the body is relayed.
type teeReader struct {
	io.ReadCloser
	// remainingBytes is the number of unread bytes, or negative if the length is unknown.
	remainingBytes int64

	// mu guards sink, because a transport may call Close concurrently with Read.
	mu   sync.Mutex
	sink bodySink
}

func (x *exchange) newTeeReader(body io.ReadCloser, length int64, encoding string, destination bodySink) io.ReadCloser {
	if encoding != "" {
		destination = newDecodingSink(encoding, destination, x.proxy.dispatcher)
	}
	return &teeReader{ReadCloser: body, remainingBytes: length, sink: destination}
}

// Read finishes the sink before it returns the last bytes, so that a message is recorded before its recipient
// has all of it.
func (t *teeReader) Read(buffer []byte) (int, error) {
	n, err := t.ReadCloser.Read(buffer)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sink != nil {
		_, _ = t.sink.Write(buffer[:n])
	}
	t.remainingBytes -= int64(n)
	if t.remainingBytes == 0 || err != nil {
		t.finish(t.remainingBytes == 0 || errors.Is(err, io.EOF))
	}
	return n, err
}

func (t *teeReader) Close() error {
	t.mu.Lock()
	t.finish(false)
	t.mu.Unlock()
	return t.ReadCloser.Close()
}

func (t *teeReader) finish(isComplete bool) {
	if t.sink != nil {
		t.sink.finish(isComplete)
		t.sink = nil
	}
}

// endSink discards a body, and is called when the body ends.
type endSink func()

func (endSink) Write(chunk []byte) (int, error) { return len(chunk), nil }

func (s endSink) finish(bool) { s() }
