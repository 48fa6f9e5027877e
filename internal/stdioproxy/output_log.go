package stdioproxy

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

const (
	// The rate limit on the recorded lines of each stream.
	outputBurst          = 200
	outputLinesPerSecond = 20
	// outputTailLines is the number of suppressed lines that flushTail records, because they explain a crash.
	outputTailLines = 50
	// outputFlushDelay is how long a line waits for the following ones, which may reveal a secret in it.
	outputFlushDelay = 200 * time.Millisecond
	// serverNameTimeout is how long after start-up lines wait for the server to report its name.
	serverNameTimeout = 3 * time.Second
	// maxScannedLineBytes is the part of a line that is scanned for secrets. The rest is discarded.
	maxScannedLineBytes = 2 * maxRecordedLineBytes
	// contextBytes is the amount of surrounding output that is scanned with a line. It exceeds a PEM key.
	contextBytes = 16 << 10
)

// outputSink receives the lines of an outputLog. *observer.Connection implements it.
type outputSink interface {
	RecordOutput(observer.OutputLine)
	HasServerName() bool
}

// outputLog records the lines of a stream that is not JSON-RPC. appendOutput only copies; a timer masks and
// records, so the work does not delay a relay and is bounded by the rate limit.
type outputLog struct {
	stream    string
	sink      outputSink
	masker    *outputMasker
	startTime time.Time
	// flushMu is held during flushLines, which keeps the lines in order.
	flushMu sync.Mutex

	mu      sync.Mutex
	limiter *rate.Limiter
	// partialLine holds the bytes since the last newline, up to maxScannedLineBytes.
	partialLine []byte
	// current receives complete lines, including suppressed ones. sealed holds the earlier batches.
	current outputBatch
	sealed  []outputBatch
	// suppressedCount is the number of lines suppressed since the last admitted one.
	suppressedCount int
	// flushTimer is nil if no line waits.
	flushTimer *time.Timer
}

// outputBatch is contiguous output, and the lines in it that are to be recorded.
type outputBatch struct {
	text  []byte
	lines []admittedLine
}

type admittedLine struct {
	// start and end are offsets in outputBatch.text. The line excludes its newline.
	start, end      int
	at              time.Time
	suppressedCount int
}

func newOutputLog(stream string, sink outputSink, masker *outputMasker) *outputLog {
	return &outputLog{
		stream: stream, sink: sink, masker: masker, startTime: time.Now(),
		limiter: rate.NewLimiter(outputLinesPerSecond, outputBurst),
	}
}

// appendOutput adds the next bytes of the stream.
func (l *outputLog) appendOutput(chunk []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	for fragment := range bytes.Lines(chunk) {
		text, isComplete := bytes.CutSuffix(fragment, []byte("\n"))
		l.partialLine = append(l.partialLine, text[:min(len(text), maxScannedLineBytes-len(l.partialLine))]...)
		if isComplete {
			l.endLine(now)
		}
	}
}

func (l *outputLog) endLine(now time.Time) {
	line := admittedLine{start: len(l.current.text), at: now, suppressedCount: l.suppressedCount}
	line.end = line.start + len(l.partialLine)
	l.current.text = append(l.current.text, l.partialLine...)
	l.current.text = append(l.current.text, '\n')
	switch {
	case isBlank(l.partialLine):
	case l.limiter.AllowN(now, 1):
		l.current.lines = append(l.current.lines, line)
		l.suppressedCount = 0
		l.scheduleFlush()
	default:
		l.suppressedCount++
	}
	l.partialLine = l.partialLine[:0]
	if l.current.countTrailingBytes() > 3*contextBytes {
		l.sealBatch()
	}
}

// countTrailingBytes returns the size of the text after the last admitted line.
func (b *outputBatch) countTrailingBytes() int {
	if len(b.lines) == 0 {
		return len(b.text)
	}
	return len(b.text) - b.lines[len(b.lines)-1].end
}

// sealBatch starts a new batch with the last lines of the current one as its context.
func (l *outputLog) sealBatch() {
	if len(l.current.lines) > 0 {
		l.sealed = append(l.sealed, l.current)
	}
	text := l.current.text
	contextStart := bytes.LastIndexByte(text[:max(0, len(text)-contextBytes)], '\n') + 1
	l.current = outputBatch{text: slices.Clone(text[contextStart:])}
}

func (l *outputLog) scheduleFlush() {
	if l.flushTimer == nil {
		l.flushTimer = time.AfterFunc(outputFlushDelay, l.flushOnceNamed)
	}
}

// flushOnceNamed postpones the start-up lines, so that they carry the same server name as the calls.
func (l *outputLog) flushOnceNamed() {
	if time.Since(l.startTime) >= serverNameTimeout || l.sink.HasServerName() {
		l.flushLines()
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flushTimer != nil {
		l.flushTimer.Reset(outputFlushDelay)
	}
}

func (l *outputLog) flushLines() {
	l.flushMu.Lock()
	defer l.flushMu.Unlock()
	for _, batch := range l.takeBatches() {
		for i, text := range l.masker.maskLines(batch) {
			line := batch.lines[i]
			l.sink.RecordOutput(observer.OutputLine{Stream: l.stream, Text: text, At: line.at, SuppressedCount: line.suppressedCount})
		}
	}
}

func (l *outputLog) takeBatches() []outputBatch {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flushTimer != nil {
		l.flushTimer.Stop()
		l.flushTimer = nil
	}
	l.sealBatch()
	batches := l.sealed
	l.sealed = nil
	return batches
}

// flushTail records everything that waits, including an unterminated line and the last suppressed lines.
func (l *outputLog) flushTail() {
	l.mu.Lock()
	now := time.Now()
	if len(l.partialLine) > 0 {
		l.endLine(now)
	}
	l.admitSuppressedTail(now)
	l.mu.Unlock()
	l.flushLines()
}

func (l *outputLog) admitSuppressedTail(now time.Time) {
	var tail []admittedLine
	text := l.current.text
	for end := len(text) - 1; end > 0 && len(tail) < min(l.suppressedCount, outputTailLines); {
		start := bytes.LastIndexByte(text[:end], '\n') + 1
		if !isBlank(text[start:end]) {
			tail = append(tail, admittedLine{start: start, end: end, at: now})
		}
		end = start - 1
	}
	if len(tail) == 0 {
		return
	}
	slices.Reverse(tail)
	tail[0].suppressedCount = l.suppressedCount - len(tail)
	l.suppressedCount = 0
	l.current.lines = append(l.current.lines, tail...)
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, jsonWhitespace)) == 0 }
