package budget

import (
	"io"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLargeBodiesLeaveMemoryForSmallOnes(t *testing.T) {
	b := New(processLimitBytes)
	for _, bytes := range []int{32 << 20, 2 << 20, 512 << 10, 40 << 10} {
		require.True(t, b.NewReservation().TryResize(bytes), bytes)
		for b.NewReservation().TryResize(bytes) {
			require.LessOrEqual(t, b.usedBytes, processLimitBytes)
		}
	}
}

func TestResizeWaitsForRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(processLimitBytes)
		first := b.NewReservation()
		require.NoError(t, first.Resize(t.Context(), 2*processLimitBytes), "a body over the limit is admitted alone")
		second := b.NewReservation()
		require.ErrorIs(t, second.Resize(t.Context(), 32<<20), ErrExhausted)
		time.AfterFunc(waitTimeout/2, first.Release)
		require.NoError(t, second.Resize(t.Context(), 32<<20))
		second.Release()
		assert.Zero(t, b.usedBytes)
	})
}

func TestOnlySlowSendersAreEvicted(t *testing.T) {
	for bytesPerSecond, expected := range map[int]error{10: ErrStalled, 2 * minBytesPerSecond: nil} {
		synctest.Test(t, func(t *testing.T) {
			b := New(processLimitBytes)
			sender := b.NewReservation()
			require.True(t, sender.TryResize(48<<20))
			body := sender.WatchBody(httptest.NewRecorder(), io.NopCloser(strings.NewReader(strings.Repeat("a", 1<<20))))
			buffer := make([]byte, bytesPerSecond/10)
			for range 20 {
				time.Sleep(100 * time.Millisecond)
				_, err := body.Read(buffer)
				require.NoError(t, err, "no sender is evicted while memory is available")
			}
			assert.Equal(t, expected != nil, b.NewReservation().TryResize(32<<20))
			_, err := body.Read(buffer)
			assert.Equal(t, expected, err)
		})
	}
}

func TestReadAvailable(t *testing.T) {
	const maxBytes = 20_000
	for _, size := range []int{0, 1, initialBufferBytes, maxBytes, maxBytes + 1, 3 * maxBytes} {
		for _, length := range []int64{-1, int64(size)} {
			body := strings.Repeat("a", size)
			text, isComplete, err := New(processLimitBytes).NewReservation().ReadAvailable(iotest.HalfReader(strings.NewReader(body)), length, maxBytes)
			require.NoError(t, err)
			assert.Equal(t, size <= maxBytes, isComplete)
			assert.Len(t, text, min(size, maxBytes+1))
		}
	}
}
