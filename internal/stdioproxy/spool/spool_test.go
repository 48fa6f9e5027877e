package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const destination = "http://localhost:4320"

var errUnavailable = errors.New("destination unavailable")

func setStateDirectory(t *testing.T) string {
	directory := filepath.Join(t.TempDir(), "state")
	t.Setenv(statedir.Variable, directory)
	return directory
}

func openSpool(t *testing.T, config Config) (*Spool, *[]string) {
	var warnings []string
	config.OnWarning = func(err error) { warnings = append(warnings, err.Error()) }
	config.OnDrop = config.OnWarning
	s := New(config)
	t.Cleanup(func() { s.Close() })
	return s, &warnings
}

func drainAll(t *testing.T, s *Spool) (actual []string) {
	require.NoError(t, s.Drain(func(lines []byte) error {
		actual = slices.AppendSeq(actual, strings.Lines(string(lines)))
		return nil
	}))
	return actual
}

func listFiles(t *testing.T, root string) (infos []fs.FileInfo) {
	paths, err := filepath.Glob(filepath.Join(root, "spool", "*", "*"))
	require.NoError(t, err)
	for _, path := range paths {
		info, err := os.Stat(path)
		require.NoError(t, err)
		infos = append(infos, info)
	}
	return infos
}

func formatLine(n, sizeBytes int) string { return fmt.Sprintf("%-*d\n", sizeBytes-1, n) }

func TestDrainOrder(t *testing.T) {
	root := setStateDirectory(t)
	s, warnings := openSpool(t, Config{})
	var expected []string
	for n := range 1000 {
		expected = append(expected, formatLine(n, 1000))
		s.Append([]byte(expected[n]))
	}
	require.ErrorIs(t, s.Drain(func([]byte) error { return errUnavailable }), errUnavailable)
	assert.Equal(t, expected, drainAll(t, s))
	assert.Empty(t, drainAll(t, s))
	assert.Empty(t, listFiles(t, root))
	assert.Empty(t, *warnings)
}

func TestDrainOrderWithFrozenClock(t *testing.T) {
	setStateDirectory(t)
	synctest.Test(t, func(t *testing.T) {
		s, _ := openSpool(t, Config{})
		var expected []string
		for n := range 10 {
			expected = append(expected, formatLine(n, maxSegmentBytes))
			s.Append([]byte(expected[n]))
		}
		assert.True(t, slices.Equal(expected, drainAll(t, s)), "segments were delivered out of order")
	})
}

func TestActiveSegmentLock(t *testing.T) {
	setStateDirectory(t)
	writer, _ := openSpool(t, Config{})
	other, _ := openSpool(t, Config{})
	writer.Append([]byte("a\n"))
	assert.Empty(t, drainAll(t, other))
	writer.Close()
	assert.Equal(t, []string{"a\n"}, drainAll(t, other))
}

func TestDestinationIsolation(t *testing.T) {
	setStateDirectory(t)
	production, _ := openSpool(t, Config{Destination: "https://collector.example"})
	production.Append([]byte("a\n"))
	production.Close()
	staging, _ := openSpool(t, Config{Destination: destination})
	assert.Empty(t, drainAll(t, staging))
	assert.Len(t, drainAll(t, production), 1)
}

// The test data has a segment that ends in a partial line, and a file of a later format version.
func TestFormatVersion1(t *testing.T) {
	root := setStateDirectory(t)
	require.NoError(t, os.CopyFS(root, os.DirFS("testdata/v1")))
	s, _ := openSpool(t, Config{Destination: destination})
	var tools []string
	for _, text := range drainAll(t, s) {
		value, err := rawjson.Parse(text)
		require.NoError(t, err)
		tools = append(tools, event.Decode(value).ResourceName)
	}
	assert.Equal(t, []string{"find", "login"}, tools)
	remainingFiles := listFiles(t, root)
	require.Len(t, remainingFiles, 1)
	assert.Contains(t, remainingFiles[0].Name(), ".v2.")
}

func TestFilePermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows uses the ACL of the user profile")
	}
	root := setStateDirectory(t)
	s, _ := openSpool(t, Config{})
	s.Append([]byte("a\n"))
	require.Len(t, listFiles(t, root), 1)
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return err
	}))
}

func TestMaxBytesLimit(t *testing.T) {
	const maxBytes, lineCount = 1 << 20, 5000
	root := setStateDirectory(t)
	s, warnings := openSpool(t, Config{MaxBytes: maxBytes})
	for n := range lineCount {
		s.Append([]byte(formatLine(n, 1000)))
		if n == 0 {
			failDelivery(t, s)
		}
		if n%97 == 0 {
			var sizeBytes int64
			for _, info := range listFiles(t, root) {
				sizeBytes += info.Size()
			}
			require.LessOrEqual(t, sizeBytes, int64(maxBytes))
		}
	}
	actual := drainAll(t, s)
	assert.Greater(t, len(actual), 800)
	for i, text := range actual {
		require.Equal(t, formatLine(lineCount-len(actual)+i, 1000), text)
	}
	droppedCount := 0
	for _, warning := range *warnings {
		match := regexp.MustCompile(`limit of 1048576 bytes: dropped the (\d+) oldest`).FindStringSubmatch(warning)
		require.NotNil(t, match, warning)
		count, err := strconv.Atoi(match[1])
		require.NoError(t, err)
		droppedCount += count
	}
	assert.Equal(t, lineCount-len(actual), droppedCount)
}

func failDelivery(t *testing.T, s *Spool) {
	require.ErrorIs(t, s.Drain(func([]byte) error { return errUnavailable }), errUnavailable)
}

func fillSpool(t *testing.T, lineCount int) {
	s, _ := openSpool(t, Config{})
	for n := range lineCount {
		s.Append([]byte(formatLine(n, 1024)))
	}
	s.Close()
}

func TestFullSpoolIsDeliveredWhole(t *testing.T) {
	setStateDirectory(t)
	fillSpool(t, 1200)
	s, warnings := openSpool(t, Config{MaxBytes: 1 << 20})
	s.Append([]byte("a\n"))
	assert.Len(t, drainAll(t, s), 1201)
	assert.Empty(t, *warnings)
}

func TestOutageBelowLimitDropsNothing(t *testing.T) {
	setStateDirectory(t)
	fillSpool(t, 1008)
	s, warnings := openSpool(t, Config{MaxBytes: 1 << 20})
	failDelivery(t, s)
	assert.Len(t, drainAll(t, s), 1008)
	assert.Empty(t, *warnings)
}

func TestLimitWithoutDelivery(t *testing.T) {
	setStateDirectory(t)
	s, _ := openSpool(t, Config{MaxBytes: 1 << 20})
	for n := range 3000 {
		s.Append([]byte(formatLine(n, 1024)))
	}
	assert.LessOrEqual(t, len(drainAll(t, s)), 1024+64)
}

func TestSyncWithinOneSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := setStateDirectory(t)
		s, warnings := openSpool(t, Config{})
		syncedBytes := map[string]int64{}
		var syncCount atomic.Int32
		s.syncFile = func(file *os.File) error {
			syncCount.Add(1)
			info, err := file.Stat()
			if err == nil {
				syncedBytes[info.Name()] = info.Size()
			}
			return err
		}
		assertSynced := func(expectedFileCount int) {
			infos := listFiles(t, root)
			require.Len(t, infos, expectedFileCount)
			for _, info := range infos {
				assert.Equal(t, info.Size(), syncedBytes[info.Name()])
			}
		}
		s.Append([]byte(formatLine(1, maxSegmentBytes)))
		s.Append([]byte("active\n"))
		assert.Zero(t, syncCount.Load(), "Append must not wait for an fsync")
		synctest.Sleep(time.Second - time.Millisecond)
		assertSynced(2)
		s.Append([]byte("last\n"))
		s.Close()
		assertSynced(2)
		assert.Empty(t, *warnings)
	})
}

func TestSyncFailureWarning(t *testing.T) {
	setStateDirectory(t)
	s, warnings := openSpool(t, Config{})
	s.syncFile = func(*os.File) error { return errUnavailable }
	s.Append([]byte("a\n"))
	s.Close()
	require.Len(t, *warnings, 1)
	assert.Contains(t, (*warnings)[0], "power cut")
}

func TestDeadLetters(t *testing.T) {
	setStateDirectory(t)
	s, _ := openSpool(t, Config{MaxBytes: 64})
	path, err := s.WriteDeadLetter([]byte("a\n"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte("a\ntorn"), 0o600))
	for _, line := range []string{"a\n", "b\n"} {
		_, err = s.WriteDeadLetter([]byte(line))
		require.NoError(t, err)
	}
	_, err = s.WriteDeadLetter([]byte("over the limit\n"))
	require.ErrorContains(t, err, "limit of 16 bytes")
	assert.Empty(t, drainAll(t, s))
	require.NoError(t, os.Rename(path, filepath.Join(filepath.Dir(path), "replay"+segmentSuffix)))
	assert.Equal(t, []string{"a\n", "torn\n", "b\n"}, drainAll(t, s))
}

func TestListStatus(t *testing.T) {
	setStateDirectory(t)
	statuses, err := ListStatus()
	require.NoError(t, err)
	assert.Empty(t, statuses)
	s, _ := openSpool(t, Config{Destination: destination})
	s.Append([]byte("a\n"))
	s.Append([]byte("b\n"))
	s.Close()
	path, err := s.WriteDeadLetter([]byte("c\n"))
	require.NoError(t, err)
	statuses, err = ListStatus("https://other.example", destination)
	require.NoError(t, err)
	assert.Equal(t, []Status{{
		Destination: destination, Directory: filepath.Dir(path), SizeBytes: 4, EventCount: 2, DeadLetterPath: path, DeadLetterCount: 1,
	}}, statuses)
}

func TestLimitAcrossShortProcesses(t *testing.T) {
	root := setStateDirectory(t)
	for n := range 100 {
		s, _ := openSpool(t, Config{MaxBytes: 32 * minFileBytes})
		s.syncFile = func(*os.File) error { return nil }
		s.Append([]byte(formatLine(n, 10)))
		failDelivery(t, s)
		s.Close()
	}
	assert.LessOrEqual(t, len(listFiles(t, root)), 32)
}

func TestSegmentCountDuringOutage(t *testing.T) {
	root := setStateDirectory(t)
	s, _ := openSpool(t, Config{})
	for n := range 50 {
		s.Append([]byte(formatLine(n, 10)))
		require.Error(t, s.Drain(func([]byte) error { return errUnavailable }))
	}
	assert.Len(t, listFiles(t, root), 2)
	assert.Len(t, drainAll(t, s), 50)
}

func TestDrainSkipsRejectedSegment(t *testing.T) {
	setStateDirectory(t)
	s, _ := openSpool(t, Config{})
	s.Append([]byte("bad\n"))
	s.Close()
	s.Append([]byte("good\n"))
	require.ErrorIs(t, s.Drain(func(lines []byte) error {
		if string(lines) == "bad\n" {
			return ErrRejected
		}
		return nil
	}), ErrRejected)
	assert.Equal(t, []string{"bad\n"}, drainAll(t, s))
}

func TestMemoryFallback(t *testing.T) {
	root := setStateDirectory(t)
	require.NoError(t, os.WriteFile(root, nil, 0o600))
	s, warnings := openSpool(t, Config{})
	s.Append([]byte("a\n"))
	require.Error(t, s.Drain(func([]byte) error { return errUnavailable }))
	s.Append([]byte("b\n"))
	assert.Equal(t, []string{"a\n", "b\n"}, drainAll(t, s))
	require.Len(t, *warnings, 1)
	assert.Contains(t, (*warnings)[0], statedir.Variable)

	largeLine := []byte(strings.Repeat("x", 1<<20-1) + "\n")
	for range 40 {
		s.Append(largeLine)
	}
	assert.Equal(t, maxMemoryBytes, s.memoryBytes)
	require.NoError(t, os.Remove(root))
	assert.Equal(t, 8, s.Close(), "Close must write the buffered lines after the disk has recovered")
	assert.Len(t, drainAll(t, s), 32)
}

func TestPartialWrite(t *testing.T) {
	setStateDirectory(t)
	s, warnings := openSpool(t, Config{})
	s.Append([]byte("a\n"))
	_, err := s.activeSegment.file.WriteString("tor")
	require.NoError(t, err)
	s.activeSegment.release()
	s.Append([]byte("torn\n"))
	s.Append([]byte("c\n"))
	assert.ElementsMatch(t, []string{"a\n", "torn\n", "c\n"}, drainAll(t, s))
	assert.Len(t, *warnings, 1)
}

func TestDirectoryDeletion(t *testing.T) {
	root := setStateDirectory(t)
	s, _ := openSpool(t, Config{})
	s.Append([]byte("a\n"))
	require.NoError(t, os.RemoveAll(root))
	s.Append([]byte("b\n"))
	assert.Equal(t, []string{"a\n", "b\n"}, drainAll(t, s))
}

func TestConcurrentSpools(t *testing.T) {
	const processCount, linesPerProcess = 8, 300
	root := setStateDirectory(t)
	var mu sync.Mutex
	deliveryCounts := map[string]int{}
	var writers sync.WaitGroup
	for id := range processCount {
		s, _ := openSpool(t, Config{})
		random := rand.New(rand.NewPCG(1, uint64(id)))
		writers.Go(func() {
			defer s.Close()
			for n := range linesPerProcess {
				s.Append([]byte(formatLine(id*linesPerProcess+n, 10)))
				if random.IntN(5) > 0 {
					continue
				}
				_ = s.Drain(func(lines []byte) error {
					if random.IntN(3) == 0 {
						return errUnavailable
					}
					mu.Lock()
					defer mu.Unlock()
					for text := range strings.Lines(string(lines)) {
						deliveryCounts[text]++
					}
					return nil
				})
			}
		})
	}
	writers.Wait()
	finalSpool, _ := openSpool(t, Config{})
	for _, text := range drainAll(t, finalSpool) {
		deliveryCounts[text]++
	}
	for n := range processCount * linesPerProcess {
		require.Equal(t, 1, deliveryCounts[formatLine(n, 10)], "line %d", n)
	}
	assert.Empty(t, listFiles(t, root))
}

func TestOpenSegmentLeavesNoEmptyFile(t *testing.T) {
	root := setStateDirectory(t)
	s, warnings := openSpool(t, Config{})
	s.OpenSegment()
	assert.Empty(t, drainAll(t, s))
	s.OpenSegment()
	s.Append([]byte(formatLine(1, 8)))
	assert.Len(t, listFiles(t, root), 1)
	assert.Len(t, drainAll(t, s), 1)
	s.OpenSegment()
	s.Close()
	assert.Empty(t, listFiles(t, root))
	assert.Empty(t, *warnings)
}
