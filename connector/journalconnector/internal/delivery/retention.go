package delivery

import (
	"errors"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/itemlog"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

// selectPending returns the items that any of targets has yet to receive.
func selectPending(targets []*destination) itemlog.Selection {
	var selection itemlog.Selection
	for _, target := range targets {
		selection[target.Signal] = selection[target.Signal].Union(target.cursor.GetPending()...)
	}
	return selection
}

func (d *Dispatcher) reclaimSegments() {
	d.reclaimMu.Lock()
	defer d.reclaimMu.Unlock()
	d.deleteUnneededSegments()
}

// deleteUnneededSegments requires reclaimMu. It syncs the cursors first, so that after a power cut none points
// to a deleted record.
func (d *Dispatcher) deleteUnneededSegments() {
	retained := selectPending(d.destinations)
	for _, target := range d.destinations {
		target.syncCursor()
	}
	if err := d.log.DeleteExcept(retained); err != nil {
		d.sampledLogger.Error("Cannot delete delivered segments of the journal", zap.Error(err))
	}
}

// ensureSpace returns an error if new data must be refused. Before that, it deletes delivered segments, and
// then those that only drop_oldest pipelines need.
func (d *Dispatcher) ensureSpace() error {
	if d.checkSpace() == nil {
		return nil
	}
	d.reclaimMu.Lock()
	defer d.reclaimMu.Unlock()
	for {
		d.deleteUnneededSegments()
		err := d.checkSpace()
		if err == nil || !d.dropOldestSegment(d.selectDroppable(err)) {
			return err
		}
	}
}

func (d *Dispatcher) checkSpace() error {
	switch {
	case d.log.GetBytes() >= d.options.MaxBytes:
		return ErrFull
	case d.isDiskReserveNeeded():
		return errLowDiskSpace
	}
	return nil
}

// selectDroppable returns the drop_oldest pipelines that must give way to spaceErr. On a disk that other files
// have filled, dropping the ordinary lag of a healthy pipeline would free almost nothing.
func (d *Dispatcher) selectDroppable(spaceErr error) (droppable, retaining []*destination) {
	hasLargeBacklog := errors.Is(spaceErr, ErrFull) || d.log.GetBytes() > 2*d.getSegmentBytes()
	for _, target := range d.destinations {
		if d.options.DropOldest[target.Name] && (hasLargeBacklog || target.getActivity().IsFailing()) {
			droppable = append(droppable, target)
		} else {
			retaining = append(retaining, target)
		}
	}
	return droppable, retaining
}

// dropOldestSegment removes the items of one segment from droppable, and reports whether it removed any.
// It selects a segment that none of retaining needs, since dropping any other frees nothing.
func (d *Dispatcher) dropOldestSegment(droppable, retaining []*destination) (hasDropped bool) {
	if len(droppable) == 0 {
		return false
	}
	items, _ := d.log.FindOldestSegmentOutside(selectPending(retaining)) // deleteUnneededSegments logs the error
	for _, target := range droppable {
		if target.dropItems(DropJournalFull, items[target.Signal]...) > 0 {
			target.sampledLogger.Warn("The journal or its disk is full; dropping the pipeline's oldest items, as drop_oldest allows")
			hasDropped = true
		}
	}
	return hasDropped
}

// dropItems removes ranges from the cursor, and counts and returns the items that were pending.
func (t *destination) dropItems(reason DropReason, ranges ...rangeset.Range) int64 {
	droppedCount := int64(t.cursor.Remove(ranges...))
	t.updateActivity(func(activity *Activity) { activity.DroppedCounts[reason] += droppedCount })
	return droppedCount
}
