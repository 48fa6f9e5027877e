//go:build !linux

package stdioproxy

import "os"

// newBlockingPipe returns a pipe whose reads and writes do not wait in Go's network poller.
func newBlockingPipe() (reader, writer *os.File, err error) {
	reader, writer, err = os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	// Fd switches a file to blocking mode.
	_ = reader.Fd()
	_ = writer.Fd()
	return reader, writer, nil
}
