// Package journal is an append-only log of checksummed records in a directory of segment files.
//
// A consumer either keeps a cursor (ReadAfter, DeleteBetween) or removes records in any order
// (Read, Remove). Neither needs free disk space, so a full disk still drains. Corruption costs only the
// records that it touches.
package journal

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	defaultSegmentBytes = 8 << 20
	// reusedSegmentDivisor sets the fraction of SegmentBytes up to which a consumed active segment stays on disk.
	reusedSegmentDivisor = 32
	// maxAppendBytes keeps every offset within 32 bits.
	maxAppendBytes   = 1 << 30
	writeBufferBytes = 256 << 10
	lockPollInterval = 20 * time.Millisecond
)

var (
	// ErrLocked means that another process has the journal open.
	ErrLocked = errors.New("the journal is in use by another process")
	// ErrClosed means that Close was called.
	ErrClosed = errors.New("the journal is closed")
)

// ID identifies a record until Close. IDs increase in append order, and 0 precedes every record.
type ID uint64

// Record is a stored record.
type Record struct {
	ID   ID
	Data []byte
}

// Size is a number of records and their total length.
type Size struct {
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
}

// Add returns the sum of both sizes.
func (s Size) Add(other Size) Size { return Size{s.Records + other.Records, s.Bytes + other.Bytes} }

// Subtract returns s less other.
func (s Size) Subtract(other Size) Size { return s.Add(other.negate()) }

func (s Size) negate() Size { return Size{-s.Records, -s.Bytes} }

// MeasureRecords returns the size of records.
func MeasureRecords(records ...[]byte) Size {
	size := Size{Records: int64(len(records))}
	for _, record := range records {
		size.Bytes += int64(len(record))
	}
	return size
}

// Corruption describes bytes of a segment file that hold no intact record.
type Corruption struct {
	// CopyPath is a hard link to the file, which stays after the segment is deleted.
	CopyPath string
	Bytes    int
}

// File is the part of *os.File that the journal uses.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// Options configures a Journal. Only Directory is required.
type Options struct {
	// Directory must exist.
	Directory string
	// SegmentBytes is the size at which the next append starts a new file. The default is 8 MiB.
	SegmentBytes int64
	// OnCorruption is called when corrupt bytes are found. It must not call the Journal.
	OnCorruption func(Corruption)
	// OnSyncError is called when a background fsync fails.
	OnSyncError func(error)
	// OpenFile opens segment files and Directory. Tests replace it to simulate disk failures.
	OpenFile func(path string, flag int) (File, error)
}

// OpenFile is the default of Options.OpenFile. It creates files with mode 0600.
func OpenFile(path string, flag int) (File, error) {
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Journal is safe for concurrent use. It has no size limit of its own: callers check GetSize.
type Journal struct {
	options Options
	lock    *flock.Flock

	mu       sync.Mutex
	segments []*segment
	// active receives the appends. It is never a file of an earlier run, whose end may be torn.
	active               *segment
	lastSegmentNumber    uint32
	lastSegmentTimestamp int64
	size                 Size
	writer               *bufio.Writer
	syncGroup            *syncGroup
	// syncTimer is not nil while a background fsync is scheduled.
	syncTimer *time.Timer
	isClosed  bool
}

// Open locks the journal, and returns ErrLocked if another process still holds it at the deadline of
// ctx. Segments are read on first use, so a backlog does not delay start-up.
func Open(ctx context.Context, options Options) (*Journal, error) {
	options.SegmentBytes = cmp.Or(options.SegmentBytes, defaultSegmentBytes)
	if options.OnCorruption == nil {
		options.OnCorruption = func(Corruption) {}
	}
	if options.OnSyncError == nil {
		options.OnSyncError = func(error) {}
	}
	if options.OpenFile == nil {
		options.OpenFile = OpenFile
	}
	lock := flock.New(filepath.Join(options.Directory, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	_, err := lock.TryLockContext(ctx, lockPollInterval)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrLocked
	}
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(options.Directory)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	j := &Journal{options: options, lock: lock, writer: bufio.NewWriterSize(nil, writeBufferBytes)}
	j.syncGroup = newSyncGroup(&j.mu)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), SegmentSuffix) {
			s := j.addSegment(filepath.Join(options.Directory, entry.Name()))
			j.addSize(s, Size{Bytes: info.Size()})
		}
	}
	return j, nil
}

// LoadSegments reads the files of earlier runs, after which GetSize and GetSizeAfter are exact.
func (j *Journal) LoadSegments(ctx context.Context) error {
	j.mu.Lock()
	segments := slices.Clone(j.segments)
	j.mu.Unlock()
	for _, s := range segments {
		j.mu.Lock()
		err := j.checkOpen()
		if err == nil {
			err = j.loadSegment(s)
		}
		j.mu.Unlock()
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// Append writes all of the non-empty records or none, and returns the ID of the last. They then survive
// the end of the process, and a power cut after Sync or the next background fsync.
func (j *Journal) Append(records ...[]byte) (ID, error) {
	if size := MeasureRecords(records...); size.Bytes > maxAppendBytes {
		return 0, fmt.Errorf("one append must have at most %d bytes, got %d", maxAppendBytes, size.Bytes)
	}
	if len(records) == 0 || slices.ContainsFunc(records, func(record []byte) bool { return len(record) == 0 }) {
		return 0, errors.New("an append must have at least one record, and no empty record")
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.checkOpen(); err != nil {
		return 0, err
	}
	if j.active == nil || j.active.endOffset >= j.options.SegmentBytes {
		if err := j.createSegment(); err != nil {
			return 0, err
		}
	}
	s := j.active
	j.writer.Reset(io.NewOffsetWriter(s.file, s.endOffset))
	for _, record := range records {
		writeFrame(j.writer, record)
	}
	if err := j.writer.Flush(); err != nil {
		_ = s.file.Truncate(s.endOffset) // on failure, the next append overwrites the partial frames
		if s.size.Records == 0 {
			_ = j.deleteSegment(s)
		}
		return 0, err
	}
	for _, record := range records {
		j.addFrame(s, frame{offset: uint32(s.endOffset), recordBytes: uint32(len(record))})
	}
	j.scheduleSync()
	return s.makeID(s.frames[len(s.frames)-1].offset), nil
}

// GetSize returns the size of the stored records. A segment that is not loaded counts with its file's size.
func (j *Journal) GetSize() Size {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.size
}

// Close syncs and closes the files, and releases the lock.
func (j *Journal) Close() error {
	j.mu.Lock()
	wasClosed := j.isClosed
	j.isClosed = true
	if j.syncTimer != nil {
		j.syncTimer.Stop()
	}
	j.mu.Unlock()
	if wasClosed {
		return nil
	}
	err := j.syncAll()

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.active != nil && j.active.size.Records == 0 {
		err = errors.Join(err, j.deleteSegment(j.active))
	}
	for _, s := range j.segments {
		if s.file != nil {
			err = errors.Join(err, s.file.Close())
		}
	}
	return errors.Join(err, j.lock.Close())
}

func (j *Journal) checkOpen() error {
	if j.isClosed {
		return ErrClosed
	}
	return nil
}
