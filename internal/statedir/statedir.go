// Package statedir locates the directory for persistent state: queues, spools and pins.
package statedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Variable is the environment variable that overrides the location of the state directory.
const Variable = "OTELCOL_MCP_STATE_DIR"

// ResolvePath returns a path below the state directory.
func ResolvePath(elements ...string) (string, error) {
	root, err := resolveRoot()
	if err != nil {
		return "", fmt.Errorf("cannot locate the state directory: %w; set %s to a writable directory", err, Variable)
	}
	return filepath.Join(append([]string{root}, elements...)...), nil
}

// CreateDirectory creates a directory below the state directory with mode 0700, and returns its path.
func CreateDirectory(elements ...string) (string, error) {
	directory, err := ResolvePath(elements...)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return "", WrapWriteError(err)
	}
	return directory, nil
}

// CheckWritable returns an error if the state directory cannot be written or created. It leaves no files.
func CheckWritable() error {
	directory, err := ResolvePath()
	if err != nil {
		return err
	}
	for {
		probePath, err := os.MkdirTemp(directory, ".probe")
		if err == nil {
			return os.Remove(probePath)
		}
		if !errors.Is(err, fs.ErrNotExist) || directory == filepath.Dir(directory) {
			return WrapWriteError(err)
		}
		directory = filepath.Dir(directory)
	}
}

// WrapWriteError adds the remedy to the error of a failed write in the state directory.
func WrapWriteError(err error) error {
	return fmt.Errorf("cannot write to the state directory: %w; free space or grant access there, or set %s to a writable directory", err, Variable)
}

func resolveRoot() (string, error) {
	directory := os.Getenv(Variable)
	if directory != "" {
		return filepath.Abs(directory)
	}
	base, err := getUserStateDirectory()
	return filepath.Join(base, "otelcol-mcp"), err
}

func getUserStateDirectory() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	directory := os.Getenv("XDG_STATE_HOME")
	if filepath.IsAbs(directory) {
		return directory, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}
