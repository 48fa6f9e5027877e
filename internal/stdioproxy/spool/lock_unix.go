//go:build unix

package spool

import (
	"errors"
	"os"
	"syscall"
)

// openLocked opens path with an exclusive lock, or returns errSegmentUnavailable if it is already locked.
//
// gofrs/flock is not usable here: it does not expose the locked file, and on Windows its lock blocks other
// handles and the deletion of the file.
func openLocked(path string, shouldCreate bool) (*os.File, error) {
	flags := os.O_RDWR
	if shouldCreate {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK):
		err = errSegmentUnavailable
	case err != nil:
		if shouldCreate {
			_ = os.Remove(path)
		}
		err = &os.PathError{Op: "lock", Path: path, Err: err}
	default:
		// The previous lock holder may have deleted the file between open and flock. Names are never reused.
		if _, err = os.Stat(path); err == nil {
			return file, nil
		}
		err = errSegmentUnavailable
	}
	_ = file.Close()
	return nil, err
}

// openForSync opens path regardless of its lock.
func openForSync(path string) (*os.File, error) { return os.Open(path) }
