package spool

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// ErrRejected in the error chain of a delivery indicates that the lines may be the cause rather than
// the destination. Drain keeps the segment and continues with the next one.
var ErrRejected = errors.New("lines rejected")

// maxRejectedSegments is the number of rejected segments that one Drain skips before it stops.
const maxRejectedSegments = 8

// Drain calls deliver with the lines of each available segment, oldest first, and deletes the segment if
// deliver returns nil. It returns nil if every delivery succeeded. Calls to Drain must not overlap.
//
// When deliveries start to fail, Drain applies MaxBytes, so that many short-lived processes cannot exceed it.
func (s *Spool) Drain(deliver func(lines []byte) error) error {
	hasDelivered := false
	err := s.runDrainSteps(func(lines []byte) error {
		err := deliver(lines)
		if err == nil {
			hasDelivered = true
			s.isDeliveryFailing.Store(false)
		}
		return err
	})
	if err == nil {
		clear(s.deadLetterDigests)
	}
	isFailing := err != nil && !hasDelivered
	wasFailing := s.isDeliveryFailing.Swap(isFailing)
	if isFailing && !wasFailing {
		s.trim()
	}
	return err
}

func (s *Spool) runDrainSteps(deliver func(lines []byte) error) error {
	var rejectionErr error
	rejectionCount := 0
	for _, step := range s.listDrainSteps() {
		err := step(deliver)
		if errors.Is(err, ErrRejected) && rejectionCount < maxRejectedSegments {
			rejectionErr = err
			rejectionCount++
		} else if err != nil {
			return err
		}
	}
	return rejectionErr
}

type drainStep func(deliver func([]byte) error) error

// listDrainSteps puts the active segment last. During an outage Drain returns before that step, so the
// segment keeps growing instead of each attempt producing a small file.
func (s *Spool) listDrainSteps() []drainStep {
	steps := []drainStep{s.drainMemory}
	if directory, err := s.createDirectory(); err == nil {
		for _, entry := range listSegments(directory) {
			steps = append(steps, func(deliver func([]byte) error) error {
				claimed, err := claimSegment(filepath.Join(directory, entry.Name()))
				if err == nil {
					return claimed.drain(deliver)
				}
				if !errors.Is(err, errSegmentUnavailable) { // for example, a file owned by root
					s.config.OnWarning(fmt.Errorf("skipping an unreadable spool segment: %w", err))
				}
				return nil
			})
		}
	}
	return append(steps, s.drainActiveSegment)
}

func (s *Spool) drainActiveSegment(deliver func([]byte) error) error {
	s.mu.Lock()
	sealed := s.activeSegment
	s.activeSegment = nil
	s.mu.Unlock()
	if sealed == nil {
		return nil
	}
	return sealed.drain(deliver)
}

func (s *Spool) drainMemory(deliver func([]byte) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.memoryChunks) > 0 {
		lines := s.memoryChunks[0]
		s.memoryChunks = slices.Delete(s.memoryChunks, 0, 1)
		s.mu.Unlock()
		err := deliver(lines)
		s.mu.Lock()
		if err != nil {
			s.memoryChunks = slices.Insert(s.memoryChunks, 0, lines)
			return err
		}
		s.memoryBytes -= len(lines)
	}
	return nil
}

func (s *segment) drain(deliver func([]byte) error) error {
	defer s.release()
	lines, err := s.readLines()
	if err == nil && len(lines) > 0 {
		err = deliver(lines)
	}
	if err == nil {
		s.remove()
	}
	return err
}
