package stdioproxy

import (
	"os"

	"golang.org/x/sys/unix"
)

// pipeCapacityBytes is twice the default, which halves the context switches for a large message. With a
// much larger value, many proxies could exhaust the per-user quota, above which new pipes get the minimum size.
const pipeCapacityBytes = 128 << 10

// newBlockingPipe returns a pipe that is not registered with Go's network poller.
func newBlockingPipe() (reader, writer *os.File, err error) {
	var descriptors [2]int
	if err := unix.Pipe2(descriptors[:], unix.O_CLOEXEC); err != nil {
		return nil, nil, os.NewSyscallError("pipe2", err)
	}
	_, _ = unix.FcntlInt(uintptr(descriptors[0]), unix.F_SETPIPE_SZ, pipeCapacityBytes) // on failure, the default applies
	return os.NewFile(uintptr(descriptors[0]), "|0"), os.NewFile(uintptr(descriptors[1]), "|1"), nil
}
