package stdioproxy

import (
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/process"
)

const (
	// sigtermDelay is the time from closing the server's input to forwarding a SIGTERM. A server in a
	// container may exit on EOF only.
	sigtermDelay = 200 * time.Millisecond
	// descendantGracePeriod is how long descendants may run after the server has exited by itself.
	descendantGracePeriod = time.Second
	// outputDrainTimeout limits the wait for EOF on the output of an exited server, because a descendant
	// can keep that pipe open indefinitely.
	outputDrainTimeout = 300 * time.Millisecond
	// stderrWriteTimeout limits the wait at exit for a client that does not read standard error.
	stderrWriteTimeout = 2 * time.Second
	// maxStderrDrainReads is more than the number of reads that empty a full pipe.
	maxStderrDrainReads = 4
)

// serverProcess is the running server command.
type serverProcess struct {
	tree *process.Tree
	// input, output and stderr are this process's ends of the pipes to the server's standard streams.
	input          *os.File
	output, stderr monitoredReader
	// signals receives process.ForwardedSignals.
	signals chan os.Signal
	// receivedSIGTERM is set when a SIGTERM has been read from signals.
	receivedSIGTERM bool
}

// clientStreams connects a serverProcess to the client.
type clientStreams struct {
	// relayInput, relayOutput and relayStderr copy to and from the server, and return on EOF.
	relayInput, relayOutput, relayStderr func()
	// closeOutput is called once, when no more server output will be relayed.
	closeOutput func()
	// writeFailed is closed when a write to the client has failed.
	writeFailed <-chan struct{}
}

func startServerProcess(command []string) (*serverProcess, error) {
	s := &serverProcess{signals: make(chan os.Signal, 8)}
	for _, forwardedSignal := range process.ForwardedSignals {
		// The server must inherit an ignored signal, such as SIGHUP under nohup.
		if !signal.Ignored(forwardedSignal) {
			signal.Notify(s.signals, forwardedSignal)
		}
	}
	// A write to a disconnected client must return an error instead of terminating this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// os.Stdin is a blocking file. When a thread leaves Go's network poller to read it, no thread may poll
	// for up to 10 ms, so the server's pipes must not use the poller.
	stdinReader, stdinWriter, err := newBlockingPipe()
	if err != nil {
		return nil, err
	}
	defer stdinReader.Close()
	stdoutReader, stdoutWriter, err := newBlockingPipe()
	if err != nil {
		return nil, err
	}
	defer stdoutWriter.Close()
	stderrReader, stderrWriter, err := newBlockingPipe()
	if err != nil {
		return nil, err
	}
	defer stderrWriter.Close()
	s.input = stdinWriter
	s.stderr.source = stderrReader
	s.output.source = stdoutReader
	s.tree, err = process.StartWithStderr(command, stdinReader, stdoutWriter, stderrWriter)
	return s, err
}

// supervise runs the relays until the server and its descendants have exited.
func (s *serverProcess) supervise(gracePeriod time.Duration, client clientStreams) {
	closeOutput := sync.OnceFunc(client.closeOutput)
	inputDone := runInBackground(client.relayInput)
	stderrDone := runInBackground(client.relayStderr)
	outputDone := runInBackground(func() {
		client.relayOutput()
		// A client that reads EOF may kill this process, and the cause of a crash is on standard error.
		select {
		case <-stderrDone:
		case <-time.After(outputDrainTimeout):
		}
		closeOutput()
	})
	killDeadline := s.waitForShutdown(gracePeriod, inputDone, outputDone, client.writeFailed)
	if killDeadline.IsZero() {
		s.closeInput()
		s.waitForOutput(outputDone) // a filter such as tee may still be writing the last lines
		killDeadline = time.Now().Add(descendantGracePeriod)
	}
	s.tree.Stop(time.Until(killDeadline))
	s.waitForOutput(outputDone)
	closeOutput()
	s.waitForStderr(stderrDone)
}

// waitForStderr waits for the relay to forward the server's remaining standard error. It gives up when one
// write has blocked for stderrWriteTimeout, or when a descendant keeps the pipe open.
func (s *serverProcess) waitForStderr(stderrDone <-chan struct{}) {
	// Everything that the server wrote is in the pipe, so a few reads return all of it.
	lastReadCount := s.stderr.readCount.Load() + maxStderrDrainReads
	for {
		readCount := s.stderr.readCount.Load()
		timeout := stderrWriteTimeout
		if s.stderr.isReading.Load() || s.isTerminationRequested() {
			timeout = outputDrainTimeout
		}
		select {
		case <-stderrDone:
			return
		case <-time.After(timeout):
		}
		isStalled := s.stderr.readCount.Load() == readCount
		if isStalled || s.stderr.readCount.Load() > lastReadCount {
			return
		}
	}
}

// waitForShutdown forwards signals until the server has exited or must be stopped. It returns the zero
// time in the first case, and the deadline for SIGKILL in the second.
func (s *serverProcess) waitForShutdown(gracePeriod time.Duration, inputDone, outputDone, writeFailed <-chan struct{}) (killDeadline time.Time) {
	var inputCloseTime time.Time
	var stopTimer <-chan time.Time
	scheduleStop := func(delayAfterEOF time.Duration) {
		if inputCloseTime.IsZero() {
			inputCloseTime = time.Now()
			s.closeInput()
		}
		stopTimer = time.After(time.Until(inputCloseTime.Add(delayAfterEOF)))
		inputDone = nil
		outputDone = nil
		writeFailed = nil
	}
	for {
		select {
		case <-inputDone:
			scheduleStop(gracePeriod)
		case <-outputDone:
			scheduleStop(gracePeriod)
		case <-writeFailed:
			scheduleStop(gracePeriod)
		case receivedSignal := <-s.signals:
			if receivedSignal == syscall.SIGTERM {
				s.receivedSIGTERM = true
				scheduleStop(min(gracePeriod, sigtermDelay))
			} else {
				s.tree.Signal(receivedSignal)
			}
		case <-stopTimer:
			return time.Now().Add(gracePeriod / 2)
		case <-s.tree.Exited():
			return time.Time{}
		}
	}
}

// closeInput is asynchronous, because closing a pipe can block until a pending write returns.
func (s *serverProcess) closeInput() { go s.input.Close() }

// waitForOutput waits for the relay to forward the server's remaining output. Time spent writing to a slow
// client does not count toward outputDrainTimeout, unless termination was requested.
func (s *serverProcess) waitForOutput(outputDone <-chan struct{}) {
	const pollInterval = 10 * time.Millisecond
	var elapsed time.Duration
	for elapsed < outputDrainTimeout {
		select {
		case <-outputDone:
			return
		case <-time.After(pollInterval):
			if s.isTerminationRequested() || s.output.isReading.Load() {
				elapsed += pollInterval
			}
		}
	}
}

// isTerminationRequested reports whether this process received SIGTERM, or any signal after
// waitForShutdown returned.
func (s *serverProcess) isTerminationRequested() bool {
	return s.receivedSIGTERM || len(s.signals) > 0
}

// monitoredReader records whether a Read is in progress, and how many have returned.
type monitoredReader struct {
	source    io.Reader
	readCount atomic.Int64
	isReading atomic.Bool
}

func (r *monitoredReader) Read(buffer []byte) (int, error) {
	r.isReading.Store(true)
	defer r.isReading.Store(false)
	defer r.readCount.Add(1)
	return r.source.Read(buffer)
}

// runInBackground runs task in a goroutine, and returns a channel that is closed when task has returned.
func runInBackground(task func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		task()
	}()
	return done
}
