package process

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// maxCommandLineChars is the limit of CreateProcess, and so also bounds a program's path.
const maxCommandLineChars = 32 << 10

func readProcessInfo(pid int) (processInfo, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid)) //nolint:gosec // a pid has 32 bits
	if err != nil {
		return processInfo{}, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var basic windows.PROCESS_BASIC_INFORMATION
	//nolint:gosec // the API takes an address
	err = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil)
	if err != nil {
		return processInfo{}, err
	}
	var creationTime, exitTime, kernelTime, userTime windows.Filetime
	if err := windows.GetProcessTimes(handle, &creationTime, &exitTime, &kernelTime, &userTime); err != nil {
		return processInfo{}, err
	}
	return processInfo{
		pid:       pid,
		parentPID: int(basic.InheritedFromUniqueProcessId),
		startTime: creationTime.Nanoseconds(),
		name:      readImagePath(handle),
		args:      readArguments(handle),
	}, nil
}

func readImagePath(handle windows.Handle) string {
	path := make([]uint16, maxCommandLineChars)
	charCount := uint32(maxCommandLineChars)
	_ = windows.QueryFullProcessImageName(handle, 0, &path[0], &charCount) // on failure, path stays empty
	return windows.UTF16ToString(path)
}

func readArguments(handle windows.Handle) []string {
	// The system writes the characters after the header that points to them.
	buffer := new(struct {
		header windows.NTUnicodeString
		_      [maxCommandLineChars]uint16
	})
	//nolint:gosec // the API takes an address
	err := windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(buffer), uint32(unsafe.Sizeof(*buffer)), nil)
	if err != nil {
		return nil
	}
	args, _ := windows.DecomposeCommandLine(buffer.header.String())
	return args
}

// readBootID returns "", because start times are absolute.
func readBootID() string { return "" }
