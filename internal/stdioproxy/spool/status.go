package spool

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// Status describes the spool of one destination.
type Status struct {
	// Destination is empty if the directory belongs to none of the destinations given to ListStatus.
	Destination string
	Directory   string
	// SizeBytes and EventCount describe the undelivered events. On Windows, EventCount omits those of
	// a segment that a running process has open.
	SizeBytes  int64
	EventCount int
	// DeadLetterPath is the file of the rejected events. It may not exist if DeadLetterCount is 0.
	DeadLetterPath  string
	DeadLetterCount int
}

// ListStatus returns the status of each spool in the state directory. A directory is named by a hash of
// its Config.Destination, so only those among knownDestinations are identified. It changes no file.
func ListStatus(knownDestinations ...string) ([]Status, error) {
	root, err := statedir.ResolvePath(rootDirectoryName)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	destinations := map[string]string{}
	for _, destination := range knownDestinations {
		destinations[formatDirectoryName(destination)] = destination
	}
	var statuses []Status
	for _, entry := range entries {
		if entry.IsDir() {
			statuses = append(statuses, readStatus(filepath.Join(root, entry.Name()), destinations[entry.Name()]))
		}
	}
	return statuses, nil
}

func readStatus(directory, destination string) Status {
	status := Status{Destination: destination, Directory: directory, DeadLetterPath: filepath.Join(directory, deadLetterFileName)}
	status.DeadLetterCount = countFileLines(status.DeadLetterPath)
	for _, entry := range listSegments(directory) {
		info, err := entry.Info()
		if err == nil {
			status.SizeBytes += info.Size()
			status.EventCount += countFileLines(filepath.Join(directory, entry.Name()))
		}
	}
	return status
}

// countFileLines returns the number of complete lines that can be read from path.
func countFileLines(path string) int {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	var counter lineCounter
	_, _ = io.Copy(&counter, file)
	return int(counter)
}

// lineCounter counts the newlines that are written to it.
type lineCounter int

func (c *lineCounter) Write(chunk []byte) (int, error) {
	*c += lineCounter(countLines(chunk))
	return len(chunk), nil
}
