//go:build !goexperiment.simd || !amd64

package rawjson

import "github.com/otelcolmcp/otelcol-mcp/internal/swar"

func matchSpecialBytes(block *swar.Block) uint64 { return matchSpecialBytesPortable(block) }

func findSpecialByte(text string, i int) int { return findSpecialBytePortable(text, i) }

func skipValidContent(text string, i int) int { return findSpecialBytePortable(text, i) }

func findStringEnd(text string, i int) int { return findStringEndPortable(text, i) }

func findContainerEnd(text string, start int) int { return findContainerEndPortable(text, start) }
