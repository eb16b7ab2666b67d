package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

const (
	firstBackoff, longestBackoff = 100 * time.Millisecond, 5 * time.Second
	// reopenTimeout bounds one attempt to reconnect.
	reopenTimeout = 5 * time.Second
	// mostPatience bounds the growth of the stall timeout, as a factor.
	mostPatience = 8
)

var errStalled = errors.New("the server did not answer")

// run serves the stream over one link after another. It returns nil when
// everything sent before CloseSend has been answered.
func (s *Stream) run(ctx context.Context, l *link) error {
	patience, failures := s.options.StallTimeout, 0
	var cause error
	for {
		if l != nil {
			cause = l.serve(patience)
			if l.progressed {
				failures = 0
			}
			if errors.Is(cause, errStalled) {
				patience = min(2*patience, mostPatience*s.options.StallTimeout)
			}
		}
		switch {
		case s.finished():
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case s.options.Retries < 0 || !retryable(cause):
			return cause
		case failures == s.options.Retries:
			return fmt.Errorf("server %s: gave up after %d tries without progress: %w", s.client.address, failures, cause)
		case !s.awaitWork():
			return ctx.Err()
		}
		if s.options.OnReconnect != nil {
			s.options.OnReconnect(cause)
		}
		// Jitter keeps the clients of one dead server from all returning at once.
		backoff := min(firstBackoff<<min(failures, 10), longestBackoff)
		select {
		case <-time.After(backoff*3/4 + rand.N(backoff/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
		failures++
		l, cause = s.reopen(ctx)
	}
}

// reopen starts a link on a connection of its own: the old one may look open and be dead.
func (s *Stream) reopen(ctx context.Context) (*link, error) {
	conn, err := s.client.dial()
	if err != nil {
		return nil, err
	}
	l, err := s.open(ctx, conn, min(reopenTimeout, s.options.StallTimeout))
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	l.owned = conn
	return l, nil
}

func (s *Stream) finished() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed && s.unanswered == 0
}

// awaitWork waits until there is a reason to reconnect, or none will come.
func (s *Stream) awaitWork() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.unanswered == 0 && !s.wantCheckpoint && !s.closed && s.err == nil {
		s.writable.Wait()
	}
	return s.err == nil && (s.unanswered > 0 || !s.closed)
}

// retryable reports whether another connection, or another replica, might do better.
func retryable(err error) bool {
	switch wire.Reason(err) {
	case pb.Reason_REASON_OVERLOADED, pb.Reason_REASON_IDLE, pb.Reason_REASON_SHUTTING_DOWN:
		return true
	case pb.Reason_REASON_UNSPECIFIED:
	default:
		return false
	}
	if failure, ok := status.FromError(err); ok {
		// A proxy that loses its server resets the stream, which shows as any of these.
		code := failure.Code()
		return code == codes.Unavailable || code == codes.Internal || code == codes.Canceled || code == codes.Unknown
	}
	return errors.Is(err, errStalled) || errors.Is(err, io.ErrUnexpectedEOF)
}
