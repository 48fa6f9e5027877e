package process

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

func readProcessInfo(pid int) (processInfo, error) {
	kernelInfo, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return processInfo{}, err
	}
	return processInfo{
		pid:       pid,
		parentPID: int(kernelInfo.Eproc.Ppid),
		startTime: kernelInfo.Proc.P_starttime.Nano(),
		name:      unix.ByteSliceToString(kernelInfo.Proc.P_comm[:]),
		args:      readArguments(pid),
	}, nil
}

// readArguments parses kern.procargs2: the argument count, then the executable's path, the arguments and
// the environment, separated by NUL bytes.
func readArguments(pid int) []string {
	const countBytes = 4
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < countBytes {
		return nil
	}
	argumentCount := int(binary.NativeEndian.Uint32(raw))
	fields := strings.FieldsFunc(string(raw[countBytes:]), func(r rune) bool { return r == 0 })
	return fields[min(1, len(fields)):min(1+argumentCount, len(fields))]
}

// readBootID returns "", because start times are absolute.
func readBootID() string { return "" }
