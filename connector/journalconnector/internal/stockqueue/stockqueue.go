// Package stockqueue reads the backlog that a stock exporter's persistent queue left in a file_storage directory.
//
// The queue is a bbolt database with one bucket. Each undelivered request is stored under its decimal index.
package stockqueue

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"
	"go.opentelemetry.io/collector/pdata/xpdata/request"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

const (
	bucketName = "default"
	// progressSuffix names the file that holds the index of the first request that is not imported.
	progressSuffix = ".progress"
	corruptSuffix  = ".corrupt"
	lockTimeout    = 100 * time.Millisecond
)

// ErrInUse means that an exporter has the queue open.
var ErrInUse = bbolterrors.ErrTimeout

// fileNamePattern matches the queues of the exporters otlp_http/NAME and kafka.
var fileNamePattern = regexp.MustCompile(`^exporter_(?:otlp_http_(.+)|(kafka)_)_(logs|traces)$`)

// FindQueues returns the paths of the queues in directory by the pipeline that takes over each: SIGNAL/NAME
// for the exporter otlp_http/NAME, and SIGNAL/kafka for kafka.
func FindQueues(directory string) (map[string]string, error) {
	entries, err := os.ReadDir(directory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	paths := map[string]string{}
	for _, entry := range entries {
		match := fileNamePattern.FindStringSubmatch(entry.Name())
		if match != nil {
			paths[match[3]+"/"+match[1]+match[2]] = filepath.Join(directory, entry.Name())
		}
	}
	return paths, err
}

// Queue is a queue that is open for reading. The database is never written, so a damaged one is not made worse.
type Queue struct {
	path     string
	signal   otlpwire.Signal
	database *bbolt.DB
	// indexes are the requests that ReadChunk has not returned, in ascending order.
	indexes []uint64
	// nextIndex follows the last request that ReadChunk returned.
	nextIndex uint64
	// corruption is the last error that cost a request.
	corruption error
}

// Open opens the queue at path, and skips the requests before the last Commit.
func Open(path string, signal otlpwire.Signal) (*Queue, error) {
	q := &Queue{path: path, signal: signal}
	err := recoverFault(func() (err error) {
		q.database, err = bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: lockTimeout})
		return err
	})
	if err != nil {
		return nil, err
	}
	progress, _ := os.ReadFile(path + progressSuffix) // without the file, the import starts at index 0
	q.nextIndex, _ = strconv.ParseUint(string(progress), 10, 64)
	// The scan from the end recovers the keys behind a damaged page.
	q.collectIndexes((*bbolt.Cursor).First, (*bbolt.Cursor).Next)
	if q.corruption != nil {
		q.collectIndexes((*bbolt.Cursor).Last, (*bbolt.Cursor).Prev)
	}
	slices.Sort(q.indexes)
	q.indexes = slices.Compact(q.indexes)
	return q, nil
}

func (q *Queue) collectIndexes(start, step func(*bbolt.Cursor) (key, value []byte)) {
	q.viewBucket(func(bucket *bbolt.Bucket) error {
		cursor := bucket.Cursor()
		for key, _ := start(cursor); key != nil; key, _ = step(cursor) {
			index, err := strconv.ParseUint(string(key), 10, 64)
			if err == nil && index >= q.nextIndex {
				q.indexes = append(q.indexes, index)
			}
		}
		return nil
	})
}

// viewBucket calls view in a read transaction, and records its error as corruption.
func (q *Queue) viewBucket(view func(*bbolt.Bucket) error) {
	err := recoverFault(func() error {
		return q.database.View(func(transaction *bbolt.Tx) error {
			bucket := transaction.Bucket([]byte(bucketName))
			if bucket == nil {
				return nil
			}
			return view(bucket)
		})
	})
	if err != nil {
		q.corruption = err
	}
}

// recoverFault converts the panics and memory faults with which bbolt reports a damaged file into an error.
func recoverFault(operation func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the database is damaged: %v", value)
		}
	}()
	return operation()
}

// CountRequests returns the number of requests that ReadChunk has not returned.
func (q *Queue) CountRequests() int { return len(q.indexes) }

// ReadChunk returns the next requests, until they reach minBytes. It skips damaged ones.
func (q *Queue) ReadChunk(minBytes int) []otlpwire.Payload {
	var payloads []otlpwire.Payload
	for chunkBytes := 0; chunkBytes < minBytes && len(q.indexes) > 0; q.indexes = q.indexes[1:] {
		q.nextIndex = q.indexes[0] + 1
		q.viewBucket(func(bucket *bbolt.Bucket) error {
			payload, err := q.decodeRequest(bucket.Get(strconv.AppendUint(nil, q.indexes[0], 10)))
			if err == nil {
				payloads = append(payloads, payload)
				chunkBytes += len(payload.Data)
			}
			return err
		})
	}
	return payloads
}

// decodeRequest discards the request's context, which can hold client metadata.
func (q *Queue) decodeRequest(stored []byte) (otlpwire.Payload, error) {
	if q.signal == otlpwire.Logs {
		_, logs, err := request.UnmarshalLogs(stored)
		if errors.Is(err, request.ErrInvalidFormat) { // it was stored without a context
			logs, err = otlpwire.DecodeLogs(otlpwire.Payload{Data: stored})
		}
		if err != nil {
			return otlpwire.Payload{}, err
		}
		return otlpwire.EncodeLogs(logs)
	}
	_, traces, err := request.UnmarshalTraces(stored)
	if errors.Is(err, request.ErrInvalidFormat) {
		traces, err = otlpwire.DecodeTraces(otlpwire.Payload{Data: stored})
	}
	if err != nil {
		return otlpwire.Payload{}, err
	}
	return otlpwire.EncodeTraces(traces)
}

// Commit records that the requests which ReadChunk has returned are durable elsewhere.
func (q *Queue) Commit() error {
	return journal.ReplaceFile(q.path+progressSuffix, strconv.AppendUint(nil, q.nextIndex, 10))
}

// Close closes the database. It may be called twice.
func (q *Queue) Close() error { return q.database.Close() }

// Remove closes and deletes an imported queue. It renames a damaged one instead, and returns the damage as an error.
func (q *Queue) Remove() error {
	err := q.Close()
	switch {
	case err != nil:
	case q.corruption != nil:
		err = os.Rename(q.path, q.path+corruptSuffix)
	default:
		err = os.Remove(q.path)
	}
	if err != nil {
		return err
	}
	_ = os.Remove(q.path + progressSuffix) // an empty queue has none
	if q.corruption != nil {
		return fmt.Errorf("only the intact requests were imported, and the file is kept as %s: %w", q.path+corruptSuffix, q.corruption)
	}
	return nil
}
