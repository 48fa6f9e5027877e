package delivery

import (
	"context"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/deadletter"
)

// Sender posts items and writes dead letters, and records the results. It is safe for concurrent use.
type Sender struct {
	Client      *Client
	DeadLetters *deadletter.Store
	Metrics     *Metrics
	Status      *Status
	// Logger must be rate-limited.
	Logger *zap.Logger
	// RejectStatuses are the statuses with which the API rejects the content of a request.
	RejectStatuses []int
}

// SendBatch posts each encoded item once, for an exporter without a queue. It dead-letters the rejected items
// if at least as many items of the same operation succeeded. Otherwise the caller must retry the batch.
func (s *Sender) SendBatch(ctx context.Context, records [][]byte) error {
	items := make([]Item, len(records))
	for index, record := range records {
		items[index], _ = DecodeItem(record)
	}
	var rejectedItems []Item
	var rejections []*requestError
	var successCounts [operationCount]int
	returnItems := func(unsent []Item, err error) error {
		s.Metrics.countUnsent(unsent)
		return fmt.Errorf("cannot deliver to AgentCat: %w", err)
	}
	for index, item := range items {
		failure := s.sendItem(ctx, item)
		switch {
		case failure == nil:
			successCounts[getSendOperation(item)]++
		case s.isRejection(failure) && len(rejections) < circuitOpenThreshold:
			rejectedItems = append(rejectedItems, item)
			rejections = append(rejections, failure)
		default:
			return returnItems(slices.Concat(rejectedItems, items[index:]), failure)
		}
	}
	for index, item := range rejectedItems {
		successCounts[getSendOperation(item)]--
		if successCounts[getSendOperation(item)] < 0 {
			return returnItems(rejectedItems, rejections[index])
		}
	}
	for index, item := range rejectedItems {
		if err := s.writeDeadLetter(item, reasonRejected, rejections[index].Error()); err != nil {
			return returnItems(rejectedItems[index:], err)
		}
	}
	return nil
}

// CloseIdleConnections releases the connections to the API.
func (s *Sender) CloseIdleConnections() { s.Client.httpClient.CloseIdleConnections() }

func (s *Sender) isRejection(failure *requestError) bool {
	return slices.Contains(s.RejectStatuses, failure.status)
}

func (s *Sender) sendItem(ctx context.Context, item Item) *requestError {
	failure := s.Client.sendItem(ctx, item)
	switch {
	case failure == nil:
		s.Metrics.countDelivered(item)
		s.Status.RecordResult(getSendOperation(item), nil)
	case ctx.Err() == nil:
		s.Status.RecordResult(getSendOperation(item), failure)
	}
	return failure
}

func (s *Sender) writeDeadLetter(item Item, reason, cause string) error {
	err := s.DeadLetters.Append(item.decodeEvent(), reason+": "+cause)
	s.Status.RecordResult(writeDeadLetter, err)
	if err != nil {
		return err
	}
	if reason != reasonRetriesExhausted {
		s.Status.clearError(getSendOperation(item)) // the item, not the API, caused the failure
	}
	s.Metrics.countDeadLetter(item, reason)
	s.Logger.Error("Wrote an event to the dead-letter file; to send it again, move the file to replay_directory",
		zap.String("reason", reason), zap.String("cause", cause),
		zap.String("file", s.DeadLetters.GetPath()), zap.String("replay_directory", s.DeadLetters.GetReplayDirectory()))
	return nil
}
