package delivery

import (
	"errors"
	"slices"
)

// The disk reserve is the free space that the journal leaves to exporters that write to the same disk. If the
// journal used it, they could accept nothing more, so no segment could be deleted and the disk would stay full.
const (
	maxDiskReserveBytes = 64 << 20
	// diskReserveDivisor limits the reserve to a fraction of a small disk.
	diskReserveDivisor = 4
)

var errLowDiskSpace = errors.New("the disk is almost full, and the remaining space is reserved for delivering the backlog")

// isDiskReserveNeeded reports whether no more than the reserve is free while some pipeline has a backlog.
func (d *Dispatcher) isDiskReserveNeeded() bool {
	usage := d.options.GetDiskUsage(d.options.Directory)
	if usage.FreeBytes > min(maxDiskReserveBytes, usage.TotalBytes/diskReserveDivisor) {
		return false
	}
	return slices.ContainsFunc(d.destinations, func(target *destination) bool {
		return len(target.cursor.GetPending().ClipTo(d.log.GetEnd(target.Signal))) > 0
	})
}
