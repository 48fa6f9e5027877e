package proxy

import (
	"cmp"
	"errors"
	"io"
	"net/http"
)

// idleBufferBytes is the size of the buffer that an event stream holds between events.
const idleBufferBytes = 2 << 10

func (x *exchange) relayEventStream(w http.ResponseWriter) {
	defer x.eventStream.Close()
	if err := copyEventStream(w, x.eventStream); err != nil {
		x.upstreamErr = err
		panic(http.ErrAbortHandler) // aborts the response, so the client detects that it is incomplete
	}
}

// copyEventStream copies stream to w and flushes after each read. ReverseProxy holds one buffer for
// the lifetime of a stream; this holds a pooled buffer only while a line is incomplete. See
// BenchmarkEventStreamCopy.
func copyEventStream(w http.ResponseWriter, stream io.Reader) error {
	controller := http.NewResponseController(w)
	idleBuffer := make([]byte, idleBufferBytes)
	var pooledBuffer []byte
	err := controller.Flush()
	for err == nil {
		buffer := idleBuffer
		if pooledBuffer != nil {
			buffer = pooledBuffer
		}
		var n int
		n, err = stream.Read(buffer)
		if n == 0 {
			continue
		}
		_, writeErr := w.Write(buffer[:n])
		if err == nil { // the server flushes the last write
			err = cmp.Or(writeErr, controller.Flush())
		}
		isAtLineEnd := buffer[n-1] == '\n' || buffer[n-1] == '\r'
		if pooledBuffer != nil && isAtLineEnd {
			bufferPool{}.Put(pooledBuffer)
			pooledBuffer = nil
		} else if pooledBuffer == nil && !isAtLineEnd {
			pooledBuffer = bufferPool{}.Get()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
