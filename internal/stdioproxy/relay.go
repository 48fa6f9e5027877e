package stdioproxy

import (
	"bytes"
	"io"
	"slices"
)

const (
	// minReadBytes is the minimum free buffer space for a read. It is the default capacity of a pipe.
	minReadBytes = 64 << 10
	// maxRetainedBufferBytes is the capacity above which the buffer is not reused for the next message.
	maxRetainedBufferBytes = 16 << 20
)

// relay copies one direction of a connection. It calls handleMessage for each message, which is usually
// a line, before the end of the message has been written to destination.
type relay struct {
	destination io.Writer
	// handleMessage returns the bytes to write instead of message, which includes its newline if that has
	// arrived with it. message stays valid until afterWrite has returned.
	handleMessage func(message []byte) []byte
	// afterWrite, if not nil, is called after each message has been written.
	afterWrite func()
	// onFramedMessage, if not nil, is called before each message that follows a Content-Length header.
	onFramedMessage func()
	// modifiesMessages is true if handleMessage may change a message that starts with a bracket. Any other
	// message is forwarded as it is read.
	modifiesMessages bool
	// isStrict is true if only the output of handleMessage may be written. Headers, the messages that follow
	// them and oversized messages are then discarded.
	isStrict bool
	// maxMessageBytes limits the buffering of a message. A longer one is forwarded unmodified and copied to
	// a writer from newOversizedWriter, whose Close replaces the call to handleMessage.
	maxMessageBytes    int
	newOversizedWriter func() io.WriteCloser

	framer framer
	// buffer holds the incomplete current message. buffer[:forwardedBytes] has been written to destination.
	buffer         []byte
	forwardedBytes int
	// oversizedWriter is not nil while the current message exceeds maxMessageBytes.
	oversizedWriter io.WriteCloser
	// isAfterHeader is true if the last message was a line of a header block.
	isAfterHeader bool
	// dropsNewline is true if handleMessage removed the last message, whose newline has not arrived yet.
	dropsNewline bool
}

// run copies until source returns an error or EOF. It continues to read after a write error, so that
// the peer never blocks and its calls are still recorded.
func (r *relay) run(source io.Reader) {
	for {
		if cap(r.buffer)-len(r.buffer) < minReadBytes {
			r.buffer = slices.Grow(r.buffer, len(r.buffer)+2*minReadBytes)
		}
		offset := len(r.buffer)
		n, err := source.Read(r.buffer[offset:cap(r.buffer)])
		r.buffer = r.buffer[:offset+n]
		r.forwardCompleteMessages(offset)
		if err != nil {
			r.forwardMessage(r.buffer)
			return
		}
		r.forwardPartialMessage()
	}
}

// forwardCompleteMessages forwards and removes the complete messages in buffer, whose new bytes start at
// searchOffset.
func (r *relay) forwardCompleteMessages(searchOffset int) {
	remaining := r.buffer
	for {
		end := r.framer.findEnd(remaining, searchOffset)
		if end < 0 {
			break
		}
		r.forwardMessage(remaining[:end])
		remaining = remaining[end:]
		searchOffset = 0
	}
	if len(remaining) == len(r.buffer) {
		return
	}
	if cap(r.buffer) > maxRetainedBufferBytes {
		r.buffer = nil
	}
	r.buffer = append(r.buffer[:0], remaining...)
}

func (r *relay) forwardMessage(message []byte) {
	kind := r.framer.message.kind
	isFramed := r.isAfterHeader && kind == contentJSON
	if isFramed && r.onFramedMessage != nil {
		r.onFramedMessage()
	}
	r.isAfterHeader = r.framer.endMessage(message)
	output := message
	if r.isStrict {
		output = nil
	}
	switch {
	case r.oversizedWriter != nil:
		_, _ = r.oversizedWriter.Write(message)
		_ = r.oversizedWriter.Close()
	case r.dropsNewline && kind == contentUnknown:
		output = nil
	case r.isStrict && isFramed:
	case len(message) > 0 && !r.isAfterHeader:
		output = r.handleMessage(message)
	}
	isRemoved := len(message) > 0 && len(output) == 0
	r.dropsNewline = isRemoved && !bytes.HasSuffix(message, []byte("\n"))
	r.writeBytes(output[min(r.forwardedBytes, len(output)):])
	r.forwardedBytes = max(0, r.forwardedBytes-len(message))
	r.oversizedWriter = nil
	if r.afterWrite != nil {
		r.afterWrite()
	}
}

// forwardPartialMessage forwards the incomplete message in buffer, unless handleMessage may still modify it.
func (r *relay) forwardPartialMessage() {
	if r.oversizedWriter == nil && len(r.buffer) > r.maxMessageBytes {
		r.oversizedWriter = r.newOversizedWriter()
	}
	mayBeModified := r.isStrict || r.modifiesMessages && r.framer.message.kind != contentText
	if mayBeModified && r.oversizedWriter == nil {
		return
	}
	if !r.isStrict {
		r.writeBytes(r.buffer[r.forwardedBytes:])
	}
	r.forwardedBytes = len(r.buffer)
	if r.oversizedWriter != nil {
		_, _ = r.oversizedWriter.Write(r.buffer)
		r.framer.discardPrefix(r.buffer)
		r.buffer = r.buffer[:0]
		r.forwardedBytes = 0
	}
}

func (r *relay) writeBytes(data []byte) {
	if len(data) > 0 {
		_, _ = r.destination.Write(data)
	}
}
