package deliverystatus

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRegisterAndUnregister(t *testing.T) {
	logs := Destination{Component: "journal", Name: "logs/local"}
	traces := Destination{Component: "journal", Name: "traces/local"}
	unregisterTraces := Register(func() []Destination { return []Destination{traces} })
	defer Register(func() []Destination { return []Destination{logs} })()
	assert.Equal(t, []Destination{logs, traces}, ListDestinations())
	unregisterTraces()
	assert.Equal(t, []Destination{logs}, ListDestinations())
}
