package localfileexporter

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.uber.org/zap"
)

// backupSuffixPattern matches what rotation inserts before the extension: the time and the reason.
var backupSuffixPattern = regexp.MustCompile(`^-\d{4}-\d\d-\d\dT[\d.-]+(-[a-z\d_-]+)?$`)

type storedFile struct {
	path      string
	sizeBytes int64
}

// listFiles returns the backups of activePath from oldest to newest, and then the active file.
func listFiles(activePath string) (files []storedFile) {
	directory, activeName := filepath.Split(activePath)
	extension := filepath.Ext(activeName)
	entries, _ := os.ReadDir(directory) // sorted by name, and '-' precedes '.'
	for _, entry := range entries {
		suffix, hasPrefix := strings.CutPrefix(strings.TrimSuffix(entry.Name(), extension), strings.TrimSuffix(activeName, extension))
		isBackup := hasPrefix && strings.HasSuffix(entry.Name(), extension) && backupSuffixPattern.MatchString(suffix)
		if !isBackup && entry.Name() != activeName {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, storedFile{path: filepath.Join(directory, entry.Name()), sizeBytes: info.Size()})
		}
	}
	return files
}

// reclaimSpace deletes the oldest files until, with lineBytes more, they are no larger than the free space that
// remains. The journal and the queues therefore displace these files, and never the reverse. It reports
// whether the line can be written.
func (w *writer) reclaimSpace(lineBytes int64) (hasSpace bool, err error) {
	freeBytes := w.getDiskUsage(filepath.Dir(w.config.Path)).FreeBytes
	isWithinLimit := func() bool { return w.storedBytes+lineBytes <= freeBytes-lineBytes }
	if isWithinLimit() {
		return true, nil
	}
	files := listFiles(w.config.Path)
	w.storedBytes = 0
	for _, stored := range files {
		w.storedBytes += stored.sizeBytes
	}
	for _, stored := range files {
		if isWithinLimit() {
			break
		}
		if stored.path == filepath.Clean(w.config.Path) {
			_ = w.closeFile() // the content is discarded
		}
		if err := os.Remove(stored.path); err != nil {
			return false, err
		}
		w.logger.Warn("Disk space is low; deleted the oldest local file", zap.String("path", stored.path), zap.Int64("free_bytes", freeBytes))
		w.storedBytes -= stored.sizeBytes
		freeBytes += stored.sizeBytes
	}
	return isWithinLimit(), w.openFile()
}
