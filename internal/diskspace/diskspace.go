// Package diskspace measures the file system that holds a directory.
package diskspace

import (
	"math"

	"github.com/shirou/gopsutil/v4/disk"
)

// unknownBytes is practically unlimited, and does not overflow when a file size is added.
const unknownBytes = math.MaxInt64 / 2

// Usage describes a file system. FreeBytes is the space that an unprivileged process can use.
type Usage struct {
	FreeBytes  int64
	TotalBytes int64
}

// GetUsage returns practically unlimited sizes if the file system of directory does not report its capacity.
func GetUsage(directory string) Usage {
	usage, err := disk.Usage(directory)
	if err != nil || usage.Total == 0 {
		return Usage{FreeBytes: unknownBytes, TotalBytes: unknownBytes}
	}
	return Usage{FreeBytes: int64(min(usage.Free, unknownBytes)), TotalBytes: int64(min(usage.Total, unknownBytes))}
}
