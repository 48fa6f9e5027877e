package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// A segment file is a sequence of frames. The integers are big-endian.
//
//	offset  0       4       5        9         13
//	        | magic | state | length | CRC-32C | record ...
//
// The last byte of the magic is the format version. After corruption, a search for the magic finds the next frame.
const (
	frameMagic       = "\xffAC\x01"
	stateOffset      = len(frameMagic)
	lengthOffset     = stateOffset + 1
	checksumOffset   = lengthOffset + 4
	frameHeaderBytes = checksumOffset + 4

	stateStored  = 'q'
	stateRemoved = '-'
)

var castagnoliTable = crc32.MakeTable(crc32.Castagnoli)

// frame locates a record in its segment file.
type frame struct {
	offset uint32
	// recordBytes is 0 once the record is removed.
	recordBytes uint32
}

func (f frame) getEndOffset() int64 {
	return int64(f.offset) + int64(frameHeaderBytes) + int64(f.recordBytes)
}

// writeFrame leaves write errors to writer.Flush.
func writeFrame(writer *bufio.Writer, record []byte) {
	header := append(writer.AvailableBuffer(), frameMagic...)
	header = append(header, stateStored)
	header = binary.BigEndian.AppendUint32(header, uint32(len(record)))
	header = binary.BigEndian.AppendUint32(header, crc32.Checksum(record, castagnoliTable))
	_, _ = writer.Write(header)
	_, _ = writer.Write(record)
}

// decodeFrame returns the record of the frame at the start of content, or nil if that frame is not intact.
func decodeFrame(content []byte) []byte {
	if len(content) < frameHeaderBytes || !bytes.HasPrefix(content, []byte(frameMagic)) {
		return nil
	}
	length := int64(binary.BigEndian.Uint32(content[lengthOffset:]))
	body := content[frameHeaderBytes:]
	if length == 0 || length > int64(len(body)) {
		return nil
	}
	record := body[:length:length]
	if crc32.Checksum(record, castagnoliTable) != binary.BigEndian.Uint32(content[checksumOffset:]) {
		return nil
	}
	return record
}

// scanFrames returns the frames of the stored records in content, and the number of bytes outside any intact frame.
func scanFrames(content []byte) (frames []frame, corruptBytes int) {
	for offset := 0; offset < len(content); {
		remaining := content[offset:]
		if record := decodeFrame(remaining); record != nil {
			if remaining[stateOffset] != stateRemoved {
				frames = append(frames, frame{offset: uint32(offset), recordBytes: uint32(len(record))})
			}
			offset += frameHeaderBytes + len(record)
			continue
		}
		skippedBytes := len(remaining)
		if index := bytes.Index(remaining[1:], []byte(frameMagic)); index >= 0 {
			skippedBytes = 1 + index
		}
		offset += skippedBytes
		corruptBytes += skippedBytes
	}
	return frames, corruptBytes
}
