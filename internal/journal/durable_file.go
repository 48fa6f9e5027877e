package journal

import (
	"errors"
	"os"
	"path/filepath"
)

// ReplaceFile writes content to path with mode 0600, atomically and durably.
func ReplaceFile(path string, content []byte) error {
	temporaryPath := path + ".tmp"
	file, err := OpenFile(temporaryPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(content, 0)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(temporaryPath))
	}
	if err := os.Rename(temporaryPath, path); err != nil {
		return err
	}
	return SyncDirectory(filepath.Dir(path))
}
