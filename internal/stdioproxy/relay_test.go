package stdioproxy

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// randomChunkReader returns text in chunks of random size.
type randomChunkReader struct {
	text   string
	random *rand.Rand
}

func (r *randomChunkReader) Read(buffer []byte) (int, error) {
	if r.text == "" {
		return 0, io.EOF
	}
	n := copy(buffer, r.text[:min(len(r.text), 1+r.random.IntN(1<<r.random.IntN(18)))])
	r.text = r.text[n:]
	return n, nil
}

// relaySpy records each line that a relay handles, and the number of bytes forwarded before that.
type relaySpy struct {
	output              bytes.Buffer
	oversizedLine       bytes.Buffer
	lines               []string
	forwardedByteCounts []int
}

func (spy *relaySpy) newRelay(modifiesMessages bool, maxMessageBytes int) *relay {
	return &relay{destination: &spy.output, modifiesMessages: modifiesMessages, maxMessageBytes: maxMessageBytes, handleMessage: spy.handleMessage, newOversizedWriter: func() io.WriteCloser { return spy }}
}

func (spy *relaySpy) handleMessage(line []byte) []byte {
	spy.lines = append(spy.lines, string(line))
	spy.forwardedByteCounts = append(spy.forwardedByteCounts, spy.output.Len())
	return line
}

func (spy *relaySpy) Write(chunk []byte) (int, error) { return spy.oversizedLine.Write(chunk) }

func (spy *relaySpy) Close() error {
	spy.handleMessage(spy.oversizedLine.Next(spy.oversizedLine.Len()))
	return nil
}

func assertRelayPreservesInput(t *testing.T, text string, seed uint64) {
	for _, modifiesMessages := range []bool{false, true} {
		for _, maxMessageBytes := range []int{5, 100_000, len(text)} {
			var spy relaySpy
			spy.newRelay(modifiesMessages, maxMessageBytes).run(&randomChunkReader{text, rand.New(rand.NewPCG(seed, 0))})
			require.True(t, text == spy.output.String(), "the bytes changed")
			if !strings.Contains(strings.ToLower(text), "content-") {
				require.True(t, text == strings.Join(spy.lines, ""), "the handled bytes changed")
			}
		}
	}
}

func TestRelayRandomChunks(t *testing.T) {
	fragments := []string{"\n", "\r\n", "ñ", "}", "] ", "\xff", `{"id":1}`, `["\`, "Content-Length: 9\r\n\r\n", "warming up...", strings.Repeat("x", 70_000)}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		assertRelayPreservesInput(t, text.String(), seed)
	}
}

func FuzzRelay(f *testing.F) {
	f.Add("{\"a\":\"ñ\"} \r\n\n[{}]", uint64(1))
	f.Add("content-length: 2\n\n{}Content-Length: 9223372036854775807\r\nA: b\r\n\r\n[\"\\\"]\n", uint64(2))
	f.Fuzz(assertRelayPreservesInput)
}

func TestRelayWithholdsClosingBracket(t *testing.T) {
	for _, message := range []string{`{"id":1,"result":{}}`, `[{"id":1,"result":{}}]`} {
		for _, terminator := range []string{"\n", " \r\n", ""} {
			for _, maxMessageBytes := range []int{5, 100} {
				var spy relaySpy
				spy.newRelay(false, maxMessageBytes).run(iotest.OneByteReader(strings.NewReader(message + terminator)))
				assert.Equal(t, len(message)-1, spy.forwardedByteCounts[0])
				assert.Equal(t, message+terminator, spy.output.String())
			}
		}
	}
}

// readerFunc is an io.Reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }

// relayWithoutEOF relays text, and checks that all of it is forwarded before the relay reads again.
func relayWithoutEOF(t *testing.T, text string, seed uint64) []string {
	var spy relaySpy
	checkForwarded := readerFunc(func([]byte) (int, error) {
		assert.Equal(t, text, spy.output.String(), "seed %d", seed)
		return 0, io.EOF
	})
	source := &randomChunkReader{text, rand.New(rand.NewPCG(seed, 0))}
	spy.newRelay(seed%2 == 0, []int{5, 20, 1000}[seed%3]*len(text)/100+40).run(io.MultiReader(source, checkForwarded))
	return spy.lines
}

func TestRelayWithoutNewlines(t *testing.T) {
	messages := []string{`{"a":"}\"\\","b":[{}]}`, `[{"id":"` + strings.Repeat("ñ]", 100) + `"}]`, `{"id":2}`}
	prettyMessages := []string{"{\n  \"id\": 1\n}", messages[0], messages[1]}
	var framed string
	for i, message := range prettyMessages {
		framed += fmt.Sprintf([]string{
			"Content-Length: %d\r\n\r\n%s", "Content-Type: a/b\r\ncontent-length:%d\r\n\r\n%s", "Content-Length: %d\nX-Other: 1\n\n%s",
		}[i], len(message), message)
	}
	for seed := range uint64(300) {
		assert.Equal(t, prettyMessages, relayWithoutEOF(t, framed, seed))
		assert.Equal(t, messages[1:2], relayWithoutEOF(t, messages[1], seed))
		assert.Equal(t, []string{"Password [y/n]"}, relayWithoutEOF(t, "Password [y/n]", seed))
		assert.Equal(t, []string{"{broken"}, relayWithoutEOF(t, "Content-Length: 7\r\n\r\n{broken", seed))
	}
}

func TestRelayDropsNewlineOfRemovedMessage(t *testing.T) {
	var spy relaySpy
	r := spy.newRelay(true, 100)
	r.handleMessage = func(message []byte) []byte { return bytes.TrimPrefix(message, []byte("[]")) }
	r.run(iotest.OneByteReader(strings.NewReader("[]\r\n{}\n")))
	assert.Equal(t, "{}\n", spy.output.String())
}

func TestRelayOversizedLine(t *testing.T) {
	var spy relaySpy
	r := spy.newRelay(true, 10)
	r.handleMessage = bytes.ToUpper
	longLine := strings.Repeat("long ", 1<<20) + "\n"
	r.run(strings.NewReader("[short]\n" + longLine + "[next]\n"))
	assert.True(t, "[SHORT]\n"+longLine+"[NEXT]\n" == spy.output.String())
	assert.Less(t, cap(r.buffer), 1<<20)
}

func TestClientWriterInsertLine(t *testing.T) {
	var output bytes.Buffer
	client := newClientWriter(&output)
	client.insertLine([]byte("first\n"))
	_, _ = client.Write([]byte("half a "))
	client.insertLine([]byte("second\n"))
	_, _ = client.Write([]byte("line\n"))
	assert.Equal(t, "first\nhalf a line\nsecond\n", output.String())
}
