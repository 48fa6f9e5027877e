package agentcatexporter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"
)

// The expected names are those of the directories that the first release created.
func TestQueueDirectoryCompatibility(t *testing.T) {
	for endpoint, expected := range map[string]string{
		"http://localhost:1":                        "adddb243329b",
		"HTTP://LocalHost:1//":                      "adddb243329b",
		"http://user@localhost:1/v1/public/events/": "adddb243329b",
		"http://localhost:1//v1/public/events":      "c23edb5c2306",
		"http://localhost:1/api//v1/public/events/": "1952587f385f",
		"http://localhost:1/api/?region=eu":         "1952587f385f",
		"http://localhost:1/v1/public/events/#top":  "b4d7f4fe10f9",
		"http://localhost:1/api%2F":                 "1952587f385f",
	} {
		for name, suffix := range map[string]string{"": "", "eu/west": "-eu%2Fwest"} {
			directory := newQueueDirectory(component.MustNewIDWithName("agentcat", name), endpoint, zap.NewNop())
			directory.unregister()
			assert.Equal(t, expected+suffix, directory.name, endpoint)
		}
	}
}
