package rawjson

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// UnescapeSlackBytes is the capacity beyond the decoded text that AppendUnescaped needs to avoid growing its buffer.
const UnescapeSlackBytes = 2 * swar.BlockBytes

// AppendUnescaped appends the string content at text[offset] to dst, and decodes its two-byte escapes. It stops at the
// end of text, a quote, a control character or any other escape, and returns that offset. Unlike Unescape, it suits a
// reused buffer and a string whose end is not known.
//
// Source code in JSON has an escape every dozen bytes, so it finds all escapes of a block at once, and copies whole
// blocks instead of branching on the length of each run.
func AppendUnescaped(dst []byte, text string, offset int) (out []byte, end int) {
	const blockBytes = swar.BlockBytes
	if getByte(text, offset) == '\\' && getByte(text, offset+1) == 'u' {
		return dst, offset // ASCII-only encoders write long runs of these
	}
	var padded [2 * blockBytes]byte
	for {
		dst = slices.Grow(dst, UnescapeSlackBytes)
		output := (*[2 * blockBytes]byte)(dst[len(dst):cap(dst)])
		window := &padded
		if offset+len(padded) <= len(text) {
			window = (*[2 * blockBytes]byte)(swar.ViewBytes(text[offset:]))
		} else {
			clear(padded[copy(padded[:], text[offset:]):]) // a zero byte ends the string
		}
		var readBytes, writtenBytes uint
		for special := matchSpecialBytes((*swar.Block)(window[:])); special != 0; {
			index := uint(bits.TrailingZeros64(special)) % blockBytes
			copyBlock((*swar.Block)(output[writtenBytes%blockBytes:]), (*swar.Block)(window[readBytes%blockBytes:]))
			writtenBytes += index - readBytes
			decoded := unescapeTable[window[index+1]]
			if window[index] != '\\' || decoded == 0 {
				return dst[:len(dst)+int(writtenBytes)], offset + int(index)
			}
			output[writtenBytes%blockBytes] = decoded
			writtenBytes++
			readBytes = index + 2
			special &^= (special & -special) * 0b11 // clears the bits of both bytes
		}
		if readBytes < blockBytes {
			copyBlock((*swar.Block)(output[writtenBytes%blockBytes:]), (*swar.Block)(window[readBytes:]))
			writtenBytes += blockBytes - readBytes
			readBytes = blockBytes
		}
		dst = dst[:len(dst)+int(writtenBytes)]
		offset += int(readBytes)
	}
}

// copyBlock copies in parts of 16 bytes, for which the compiler does not call memmove.
func copyBlock(dst, src *swar.Block) {
	type part = [16]byte
	*(*part)(dst[:]) = part(src[:])
	*(*part)(dst[16:]) = part(src[16:])
	*(*part)(dst[32:]) = part(src[32:])
	*(*part)(dst[48:]) = part(src[48:])
}

// matchSpecialBytesPortable returns a bit for each quote, backslash and control character of block.
func matchSpecialBytesPortable(block *swar.Block) (special uint64) {
	const low7Bits = swar.LowBits * 0x7f
	for i := len(block) - 8; i >= 0; i -= 8 {
		word := binary.LittleEndian.Uint64(block[i:])
		ascii := word & low7Bits
		plain := ((ascii^swar.LowBits*'\\')+low7Bits)&((ascii^swar.LowBits*'"')+low7Bits)&(ascii+swar.LowBits*(0x80-' ')) | word
		special = special<<8 | swar.GatherHighBits(^plain)
	}
	return special
}
