package agentcatexporter

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	// parentDirectoryName is the directory in the state directory that contains all queue directories.
	parentDirectoryName = "agentcat"
	// ownerFileName is the file that names the exporter and the endpoint of a queue directory.
	ownerFileName = "owner.txt"
	// lockTimeout lets the previous collector process finish its shutdown.
	lockTimeout = 3 * time.Second
	// orphanLockTimeout is the time after which another directory is considered to be in use.
	orphanLockTimeout = 50 * time.Millisecond
)

// configuredDirectories maps the name of each queueDirectory of this process to the *queueDirectory.
var configuredDirectories sync.Map

// queueDirectory is an exporter's directory below the state directory. Its name depends on the endpoint, so
// a test against a mock cannot drain the backlog of the real API.
type queueDirectory struct {
	exporterID component.ID
	// endpoint contains no credential, and endpointKey is its hash.
	endpoint    string
	endpointKey string
	name        string
	logger      *zap.Logger
}

// newQueueDirectory registers the directory until unregister is called. configuredEndpoint must be valid.
func newQueueDirectory(exporterID component.ID, configuredEndpoint string, logger *zap.Logger) *queueDirectory {
	endpoint := normalizeEndpoint(configuredEndpoint)
	hash := sha256.Sum256([]byte(endpoint))
	d := &queueDirectory{
		exporterID: exporterID, endpoint: endpoint, endpointKey: hex.EncodeToString(hash[:6]),
		logger: logger.WithOptions(zap.AddStacktrace(zap.FatalLevel)),
	}
	d.name = d.endpointKey
	if exporterID.Name() != "" {
		d.name += "-" + url.QueryEscape(exporterID.Name())
	}
	configuredDirectories.Store(d.name, d)
	return d
}

// normalizeEndpoint is part of the stored format: a different result for any spelling orphans a queue. It is
// therefore independent of the normalization of request URLs.
func normalizeEndpoint(text string) string {
	parsed, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	if err != nil {
		return ""
	}
	path := strings.TrimSuffix(parsed.Path, strings.TrimSuffix(event.EventsPath, "/"))
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + path
}

func (d *queueDirectory) unregister() { configuredDirectories.CompareAndDelete(d.name, d) }

func (d *queueDirectory) openJournal(ctx context.Context, path string) (*journal.Journal, error) {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	j, err := journal.Open(ctx, d.getJournalOptions(path))
	if errors.Is(err, journal.ErrLocked) {
		return nil, fmt.Errorf("the queue in %s is in use by another collector; stop that one, or give each its own %s", path, statedir.Variable)
	}
	if err != nil {
		return nil, statedir.WrapWriteError(err)
	}
	ownerPath := filepath.Join(path, ownerFileName)
	if _, err := os.Stat(ownerPath); err != nil {
		_ = os.WriteFile(ownerPath, []byte(d.exporterID.String()+" "+d.endpoint+"\n"), 0o600) // informational only
		// The names of the new directories must survive a power cut too. A disk error also fails the first append.
		_ = journal.SyncDirectory(filepath.Dir(path))
		_ = journal.SyncDirectory(filepath.Dir(filepath.Dir(path)))
	}
	return j, nil
}

func (d *queueDirectory) getJournalOptions(path string) journal.Options {
	sampledLogger := logsampler.NewLogger(d.logger)
	return journal.Options{
		Directory: path,
		OnCorruption: func(corruption journal.Corruption) {
			d.logger.Error("A queue file is partially corrupt, after an interrupted write or a disk error. Its intact events are delivered. "+
				"The file is retained for inspection; delete it afterwards", zap.String("file", corruption.CopyPath), zap.Int("corrupt_bytes", corruption.Bytes))
		},
		OnSyncError: func(err error) {
			sampledLogger.Error("Cannot sync the queue; a power cut may lose recent events", zap.Error(err))
		},
	}
}

// findOrphanedQueues warns of each non-empty queue beside ownPath that no exporter uses, and returns them.
func (d *queueDirectory) findOrphanedQueues(ctx context.Context, ownPath string) (orphans []deliverystatus.Destination) {
	entries, _ := os.ReadDir(filepath.Dir(ownPath))
	for _, entry := range entries {
		if _, isConfigured := configuredDirectories.Load(entry.Name()); isConfigured {
			continue
		}
		path := filepath.Join(filepath.Dir(ownPath), entry.Name())
		size := d.measureUnlockedQueue(ctx, path)
		if size.Records == 0 {
			continue
		}
		content, _ := os.ReadFile(filepath.Join(path, ownerFileName))
		owner := strings.TrimSpace(string(content))
		d.logger.Warn("Events remain in the queue of another endpoint or exporter name. To deliver them there, configure that "+
			"exporter again; to deliver them here, move its *"+journal.SegmentSuffix+" files to this queue's directory and restart",
			zap.Int64("events", size.Records), zap.String("queued_for", owner), zap.String("directory", path), zap.String("this_queue", ownPath))
		exporterID, endpoint, _ := strings.Cut(owner, " ")
		orphans = append(orphans, deliverystatus.Destination{
			Component: exporterID, Name: endpoint, IsOrphaned: true, BacklogItems: size.Records, BacklogBytes: size.Bytes,
		})
	}
	return orphans
}

// measureUnlockedQueue returns the size of the journal at path, or zero if another process has it open.
func (d *queueDirectory) measureUnlockedQueue(ctx context.Context, path string) journal.Size {
	lockCtx, cancel := context.WithTimeout(ctx, orphanLockTimeout)
	defer cancel()
	j, err := journal.Open(lockCtx, d.getJournalOptions(path))
	if err != nil {
		return journal.Size{}
	}
	defer j.Close()
	_ = j.LoadSegments(ctx) // a partial count suffices for the warning
	return j.GetSize()
}
