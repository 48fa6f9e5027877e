package ingest

import (
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestIdleConnectionLimiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		setState := newIdleConnectionLimiter(1)
		connections := make([]net.Conn, 3)
		for i := range connections {
			connections[i], _ = net.Pipe()
			setState(connections[i], http.StateNew)
			setState(connections[0], http.StateActive)
		}
		synctest.Wait()
		for i, expected := range []error{nil, io.ErrClosedPipe, nil} {
			assert.Equal(t, expected, connections[i].SetDeadline(time.Time{}), i)
		}
	})
}
