package spool

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// openLocked opens path exclusively, or returns errSegmentUnavailable if it is already open. The share
// mode is the lock. It allows only deletion, which segment.remove requires.
func openLocked(path string, shouldCreate bool) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	disposition := uint32(windows.OPEN_EXISTING)
	if shouldCreate {
		disposition = windows.CREATE_NEW
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.FILE_SHARE_DELETE,
		nil, disposition, windows.FILE_ATTRIBUTE_NORMAL, 0)
	switch {
	case err == nil:
		return os.NewFile(uintptr(handle), path), nil
	// Access is denied to a file whose deletion is pending.
	case errors.Is(err, windows.ERROR_SHARING_VIOLATION), !shouldCreate && errors.Is(err, windows.ERROR_ACCESS_DENIED):
		return nil, errSegmentUnavailable
	}
	return nil, &os.PathError{Op: "open", Path: path, Err: err}
}

// openForSync opens path, or returns errSegmentUnavailable while another process has it open.
func openForSync(path string) (*os.File, error) { return openLocked(path, false) }
