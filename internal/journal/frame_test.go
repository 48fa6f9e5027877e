package journal

import (
	"bufio"
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func encodeFrame(t testing.TB, record []byte) []byte {
	var encoded bytes.Buffer
	writer := bufio.NewWriter(&encoded)
	writeFrame(writer, record)
	require.NoError(t, writer.Flush())
	return encoded.Bytes()
}

func TestFrameFormatVersion1(t *testing.T) {
	require.Equal(t, "\xffAC\x01q\x00\x00\x00\x09\xe3\x06\x92\x83123456789", string(encodeFrame(t, []byte("123456789"))))
}

func FuzzScanFrames(f *testing.F) {
	f.Add([]byte(frameMagic+"q\xff\xff\xff\xff"), []byte("record"))
	f.Add(encodeFrame(f, []byte("before"))[:15], []byte("record"))
	f.Fuzz(func(t *testing.T, prefix, record []byte) {
		record = slices.Concat(record, []byte("."))
		frames, _ := scanFrames(slices.Concat(prefix, encodeFrame(t, record)))
		require.NotEmpty(t, frames)
		require.Equal(t, frame{offset: uint32(len(prefix)), recordBytes: uint32(len(record))}, frames[len(frames)-1])
	})
}
