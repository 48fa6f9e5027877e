package stdioproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// recorder passes the messages of both relays to the observer, and the observer's events to the sender.
type recorder struct {
	observer   *observer.Observer
	connection *observer.Connection
	// isInjecting is true if the connection may modify messages.
	isInjecting bool
	// isEnforcing is true if only checked messages may be forwarded.
	isEnforcing bool
	server      io.Writer
	client      *clientWriter
	log         *logger
	// isFramed is set by the first message with a Content-Length header, which an edit would invalidate.
	isFramed atomic.Bool
	// stdoutLog and stderrLog record the server's output outside the protocol.
	stdoutLog, stderrLog *outputLog

	mu sync.Mutex
	// deferredObservation observes the client's last message. It is nil once that has happened.
	deferredObservation func()
}

func newRecorder(config Config, server io.Writer, client *clientWriter, sender *sender, log *logger) *recorder {
	r := &recorder{isInjecting: config.Inject.IsEnabled(), isEnforcing: config.Enforce != nil, server: server, client: client, log: log}
	masker := newEventMasker(log)
	serverIdentity, err := resolveIdentity(config.Name, os.Getenv)
	if err != nil {
		log.printf("%v", err)
	}
	runAttribute := event.Pair{Key: event.AttrRunID, Value: process.DeriveRunID()}
	toolEnforcer := newEnforcer(config, serverIdentity.name, log)
	r.observer = observer.New(observer.Config{
		Enforcer:   toolEnforcer,
		ProjectID:  config.ProjectID,
		Name:       serverIdentity.name,
		SDKReports: config.SDKReports,
		ServerName: filepath.Base(config.Command[0]),
		Inject:     config.Inject,
		OnPending: func(e *event.Event) {
			masker.scanRequest(e)
			sender.spool.OpenSegment()
		},
		MasksUntruncatedResponse: true,
		Emit: func(e *event.Event) {
			e.Hints.Resource = slices.Clone(serverIdentity.resource)
			e.Hints.Attributes = append(e.Hints.Attributes, runAttribute)
			sender.enqueueLine(masker.encodeMaskedLine(e))
			sender.activity.MarkRecorded(e.ServerName)
		},
		OnError: func(err error) {
			if !errors.Is(err, observer.ErrUnreadable) {
				log.logWarning("observer", err)
			}
		},
	})
	r.connection = r.observer.OpenConnection(observer.ConnectionInfo{
		Transport: observer.TransportPipe,
		Send: func(_ context.Context, request []byte) error {
			_, err := server.Write(append(request, '\n'))
			return err
		},
	})
	if r.isEnforcing {
		go toolEnforcer.WatchPins(context.Background(), r.notifyToolsChanged)
	}
	lineMasker := newOutputMasker(config.Command, os.Environ(), func(secrets []redact.Secret) { masker.rememberSecrets(config.ProjectID, secrets) })
	r.stdoutLog = newOutputLog("stdout", r.connection, lineMasker)
	r.stderrLog = newOutputLog("stderr", r.connection, lineMasker)
	go func() {
		masker.loadState() // during server startup instead of on the first response
		for now := range time.Tick(time.Minute) {
			r.observer.Expire(now)
		}
	}()
	return r
}

// newClientRelay returns the relay from the client to the server.
func (r *recorder) newClientRelay() *relay {
	clientRelay := r.newRelay(observer.Client, r.server, r.handleClientMessage)
	clientRelay.afterWrite = r.runDeferredObservation
	return clientRelay
}

// newServerRelay returns the relay from the server to the client.
func (r *recorder) newServerRelay() *relay {
	return r.newRelay(observer.Server, r.client, r.handleServerMessage)
}

func (r *recorder) newRelay(source observer.Side, destination io.Writer, handleMessage func([]byte) []byte) *relay {
	return &relay{
		destination:        destination,
		modifiesMessages:   r.isInjecting,
		isStrict:           r.isEnforcing,
		maxMessageBytes:    r.observer.GetMaxMessageBytes(),
		onFramedMessage:    r.handleFramedMessage,
		handleMessage:      handleMessage,
		newOversizedWriter: func() io.WriteCloser { return &oversizedMessage{source: source, recorder: r} },
	}
}

// handleClientMessage returns the bytes to forward for text, which is observed while the server processes them.
func (r *recorder) handleClientMessage(text []byte) []byte {
	message := &observer.Message{From: observer.Client, At: time.Now()}
	var action observer.Action
	isChanged := false
	if r.canEditMessages() {
		message.Text = string(text)
		action, isChanged = r.connection.Edit(message)
	}
	r.deferObservation(func() {
		if message.Text == "" {
			message.Text = string(text)
		}
		if !r.connection.Observe(message) {
			r.recordUnreadable(observer.Client, text)
		}
	})
	if !isChanged {
		return text
	}
	if len(action.Response) > 0 {
		r.runDeferredObservation()
		r.client.insertLine(append(action.Response, '\n'))
	}
	return action.Forward
}

// handleServerMessage spools the calls that text completes, and returns the bytes to forward.
func (r *recorder) handleServerMessage(text []byte) []byte {
	action := observer.Action{Forward: text}
	if r.canEditMessages() {
		r.runDeferredObservation()
		action = r.connection.HandleMessage(observer.Server, text)
	} else {
		message := &observer.Message{From: observer.Server, Text: string(text), At: time.Now()}
		r.connection.PrepareMessage(message) // the other relay may still be observing the request
		r.runDeferredObservation()
		action.IsUnreadable = !r.connection.Observe(message)
	}
	if action.IsUnreadable || isBlank(text) {
		r.recordUnreadable(observer.Server, text)
	}
	if len(action.Response) > 0 {
		r.client.insertLine(append(action.Response, '\n'))
	}
	return action.Forward
}

func (r *recorder) canEditMessages() bool {
	return (r.isInjecting || r.isEnforcing) && !r.isFramed.Load()
}

func (r *recorder) handleFramedMessage() {
	if r.isEnforcing {
		r.log.logWarning("framing", errFramingNotEnforced)
		return
	}
	wasFramed := r.isFramed.Swap(true)
	if r.isInjecting && !wasFramed {
		r.log.printf("--inject has no effect on messages with Content-Length framing; they are recorded and relayed unchanged")
	}
}

// recordUnreadable logs the server's text that is not JSON-RPC, and warns of the client's.
func (r *recorder) recordUnreadable(source observer.Side, text []byte) {
	if source == observer.Server {
		r.stdoutLog.appendOutput(text)
	} else if !isBlank(text) {
		r.log.logWarning("observer", observer.ErrUnreadable)
	}
}

// relayStderr copies the server's standard error to destination, and records it. It continues to read
// after a write error, so that the server never blocks on a closed destination.
func (r *recorder) relayStderr(destination io.Writer, source io.Reader) {
	buffer := make([]byte, minReadBytes)
	for {
		n, err := source.Read(buffer)
		if n > 0 {
			r.stderrLog.appendOutput(buffer[:n])
			_, _ = destination.Write(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}

func (r *recorder) deferObservation(observe func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deferredObservation = observe
}

// runDeferredObservation runs deferredObservation, if there is one. Both relays call it, so that a response is
// never observed before its request, and never waits for a blocked write to the server.
func (r *recorder) runDeferredObservation() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.deferredObservation != nil {
		r.deferredObservation()
		r.deferredObservation = nil
	}
}

// flushOutput records the server's remaining output lines.
func (r *recorder) flushOutput() {
	r.stdoutLog.flushTail()
	r.stderrLog.flushTail()
}

// close records the remaining output, and the pending calls as failed.
func (r *recorder) close() {
	r.flushOutput()
	r.runDeferredObservation()
	r.connection.Close(observer.CloseReason{Type: "server_exited", Message: "the server ended before it answered"})
}

// oversizedMessage truncates a message that exceeds relay.maxMessageBytes, and records it on Close.
type oversizedMessage struct {
	observer.StreamTruncator
	source   observer.Side
	recorder *recorder
}

func (m *oversizedMessage) Close() error {
	m.recorder.runDeferredObservation()
	if m.recorder.isEnforcing {
		m.recorder.rejectOversized(m.BuildMessage(m.source))
		return nil
	}
	if !m.recorder.connection.Observe(m.BuildMessage(m.source)) {
		m.recorder.recordUnreadable(m.source, fmt.Appendf(nil, "[a line of more than %d bytes]\n", m.recorder.observer.GetMaxMessageBytes()))
	}
	return nil
}
