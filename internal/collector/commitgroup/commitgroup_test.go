package commitgroup

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type recordingParticipant struct {
	operations *[]string
	staged     string
	appendErr  error
}

func (p *recordingParticipant) Append() error {
	*p.operations = append(*p.operations, "append "+p.staged)
	return p.appendErr
}

func (p *recordingParticipant) Sync() error {
	*p.operations = append(*p.operations, "sync "+p.staged)
	return nil
}

func stageText(ctx context.Context, owner, text string, prototype recordingParticipant) bool {
	return Stage(ctx, owner, func() *recordingParticipant { return &prototype }, func(p *recordingParticipant) { p.staged += text })
}

func TestOneAppendAndSyncForEachOwner(t *testing.T) {
	var operations []string
	prototype := recordingParticipant{operations: &operations}
	ctx, group := NewContext(t.Context())
	require.True(t, stageText(ctx, "a", "logs", prototype))
	require.True(t, stageText(ctx, "b", "logs", prototype))
	require.True(t, stageText(ctx, "a", "+traces", prototype))
	require.NoError(t, group.Append())
	require.NoError(t, group.Sync())
	assert.Equal(t, []string{"append logs+traces", "append logs", "sync logs+traces", "sync logs"}, operations)
}

func TestStageWithoutOpenGroup(t *testing.T) {
	assert.False(t, stageText(t.Context(), "a", "logs", recordingParticipant{}))
	ctx, group := NewContext(t.Context())
	group.Discard()
	assert.False(t, stageText(ctx, "a", "logs", recordingParticipant{}))
}

func TestAppendError(t *testing.T) {
	expected := errors.New("journal is full")
	ctx, group := NewContext(t.Context())
	stageText(ctx, "a", "logs", recordingParticipant{operations: new([]string), appendErr: expected})
	assert.ErrorIs(t, group.Append(), expected)
}
