// Package atomicfile replaces a file so that readers, and a crash, see the old or the new content and never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPattern matches the names of the temporary files that a crash during Write can leave.
const TempPattern = ".*.tmp"

// Write replaces the file at path, or the file to which path links, and keeps its mode and owner. A new
// file gets newFileMode.
func Write(path string, content []byte, newFileMode fs.FileMode) error {
	if targetPath, err := filepath.EvalSymlinks(path); err == nil {
		path = targetPath
	}
	tempFile, err := os.CreateTemp(filepath.Dir(path), TempPattern)
	if err != nil {
		return err
	}
	defer os.Remove(tempFile.Name())
	mode := newFileMode
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode()
		copyOwner(tempFile, info)
	}
	_, err = tempFile.Write(content)
	if err = errors.Join(err, tempFile.Chmod(mode), tempFile.Sync(), tempFile.Close()); err != nil {
		return err
	}
	return os.Rename(tempFile.Name(), path)
}
