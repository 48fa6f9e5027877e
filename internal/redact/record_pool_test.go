package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRecordPoolCapacity(t *testing.T) {
	pool := newRecordPool()
	records := make([]Record, cap(pool.idle)+1)
	for i := range records {
		pool.pushRecord(&records[i])
	}
	for i := len(records) - 2; i >= 0; i-- {
		assert.Same(t, &records[i], pool.popRecord())
	}
	assert.Nil(t, pool.popRecord())
}
