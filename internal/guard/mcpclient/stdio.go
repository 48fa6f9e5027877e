package mcpclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	// shutdownTimeout limits each shutdown step, such as the wait for the server to exit after its stdin is closed.
	shutdownTimeout    = time.Second
	maxStderrTailBytes = 600
)

// ListCommand starts command as a stdio server, once for each kind of protocol revision, and returns each
// handshake result followed by every page of the lists. On an error it also returns the results that it has.
// The server's process tree is terminated before it returns. The program must have called process.RunIfWatchdog.
func ListCommand(ctx context.Context, command process.Command) ([]rawjson.Value, error) {
	return listAllRevisions(ctx, func(ctx context.Context, use func(*session) ([]rawjson.Value, error)) ([]rawjson.Value, error) {
		return connectStdio(ctx, command, use)
	})
}

func connectStdio(ctx context.Context, command process.Command, use func(*session) ([]rawjson.Value, error)) ([]rawjson.Value, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	serverStdin, stdin, stdinErr := os.Pipe()
	stdout, serverStdout, stdoutErr := os.Pipe()
	stderr, serverStderr, stderrErr := os.Pipe()
	defer closeFiles(stdin, stdout, stderr)
	var server *process.Tree
	err := errors.Join(stdinErr, stdoutErr, stderrErr)
	if err == nil {
		server, err = command.Start(serverStdin, serverStdout, serverStderr)
	}
	closeFiles(serverStdin, serverStdout, serverStderr)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { closeFiles(stdin) }) // unblocks a write if the server does not read
	stderrTail := make(chan string, 1)
	go func() { stderrTail <- readTail(stderr) }()
	pipeTransport := &stdioTransport{stdin: stdin, messages: make(chan string)}
	go pipeTransport.readStream(ctx, stdout)

	results, err := use(&session{transport: pipeTransport})
	closeFiles(stdin)
	exitTimeout := shutdownTimeout
	if !errors.Is(err, errServerExited) {
		exitTimeout /= 4 // the exit status is not needed, and many servers ignore EOF on stdin
	}
	select {
	case <-server.Exited():
		if errors.Is(err, errServerExited) {
			err = fmt.Errorf("%w (exit status %d)", err, server.GetExitCode())
		}
	case <-time.After(exitTimeout):
	}
	server.Stop(shutdownTimeout)
	if err == nil {
		return results, nil
	}
	select {
	case tail := <-stderrTail:
		if tail != "" {
			err = fmt.Errorf("%w; its standard error ends with: %s", err, tail)
		}
	case <-time.After(shutdownTimeout): // a daemon started by the server may keep the pipe open
	}
	return results, err
}

func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

type stdioTransport struct {
	stdin io.Writer
	messageQueue
}

func (t *stdioTransport) readStream(ctx context.Context, stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() {
		if !t.enqueueMessage(ctx, textenc.Decode(lines.Text())) {
			break
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		t.closeWithError(errMessageTooLarge)
		return
	}
	t.closeWithError(errServerExited)
}

var errServerExited = errors.New("the server exited without a response")

func (t *stdioTransport) sendMessage(ctx context.Context, _ string, message rawjson.Value, receive func(string) bool) error {
	if _, err := io.WriteString(t.stdin, string(message)+"\n"); err != nil {
		return errServerExited
	}
	return t.receiveMessages(ctx, receive)
}

// readTail reads r to EOF and returns at most its last maxStderrTailBytes bytes.
func readTail(r io.Reader) string {
	var tail []byte
	chunk := make([]byte, 32<<10)
	for {
		n, err := r.Read(chunk)
		tail = append(tail, chunk[:n]...)
		tail = tail[max(0, len(tail)-maxStderrTailBytes):]
		if err != nil {
			return strings.TrimSpace(string(tail))
		}
	}
}
