package server

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

var errShuttingDown = wire.Errorf(pb.Reason_REASON_SHUTTING_DOWN, "the server is shutting down; carry on with another replica, or later")

// admission counts calls in progress.
type admission struct {
	limit  int64
	places *semaphore.Weighted
	active atomic.Int64
}

func newAdmission(limit int) *admission {
	return &admission{limit: int64(limit), places: semaphore.NewWeighted(int64(limit))}
}

func (a *admission) enter() error {
	if !a.places.TryAcquire(1) {
		return overloaded("streams", a.limit+1, a.limit)
	}
	a.active.Add(1)
	return nil
}

func (a *admission) leave() {
	a.active.Add(-1)
	a.places.Release(1)
}

// awaitEmpty returns when no call is in progress, or ctx is done.
func (a *admission) awaitEmpty(ctx context.Context) {
	if a.places.Acquire(ctx, a.limit) == nil {
		a.places.Release(a.limit)
	}
}

// call is one admitted RPC or WebSocket stream.
type call struct {
	server *Server
	hold   *hold // released when the call ends

	started time.Time
	waiters atomic.Int32 // goroutines blocked on the client
	moved   atomic.Int64 // when one last began or ended, as a time.Duration since started
}

// awaitClient runs a read or write whose blocking counts toward the idle timeout.
func (c *call) awaitClient(transfer func() error) error {
	c.moved.Store(int64(time.Since(c.started)))
	c.waiters.Add(1)
	err := transfer()
	c.moved.Store(int64(time.Since(c.started)))
	c.waiters.Add(-1)
	return err
}

// idleFor returns how long the call has been blocked on its client.
func (c *call) idleFor() time.Duration {
	if c.waiters.Load() == 0 {
		return 0
	}
	return time.Since(c.started) - time.Duration(c.moved.Load())
}

func (s *Server) idleError() error {
	return wire.Errorf(pb.Reason_REASON_IDLE, "the stream was idle for %v, this server's limit", s.config.IdleTimeout)
}

// supervise runs handler under the stream limit, the memory limit and the idle
// timeout. The handler gets a goroutine of its own because a blocked gRPC read
// or write ends only when the call returns.
func (s *Server) supervise(ctx context.Context, handler func(context.Context, *call) error) error {
	if s.draining.Err() != nil {
		return errShuttingDown
	}
	if err := s.calls.enter(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &call{server: s, hold: s.memory.hold(), started: time.Now()}
	done := make(chan error, 1)
	go func() {
		err := c.hold.grow(wire.StreamWindow) // what the transport buffers unasked
		if err == nil {
			err = recovering(func() error { return handler(ctx, c) })
		}
		c.hold.release()
		s.calls.leave()
		done <- err
	}()
	for wait := s.config.IdleTimeout; wait > 0; wait = s.config.IdleTimeout - c.idleFor() {
		select {
		case err := <-done:
			return err
		case <-s.closed.Done():
			return errShuttingDown
		case <-time.After(wait):
		}
	}
	return s.idleError()
}

// finish logs and counts an ended call, and returns the error for its client.
func (s *Server) finish(ctx context.Context, method string, started time.Time, cause error) error {
	err := wire.Status(cause)
	code := status.Code(err)
	s.metrics.calls.WithLabelValues(method, code.String()).Inc()

	level := slog.LevelInfo
	attributes := []any{"method", method, "code", code.String(), "duration", time.Since(started)}
	if client, ok := peer.FromContext(ctx); ok {
		attributes = append(attributes, "peer", client.Addr.String())
	}
	if err != nil && code != codes.Canceled {
		level = slog.LevelWarn
		attributes = append(attributes, "reason", wire.Reason(err).String(), "error", err.Error())
	}
	if panicked, ok := errors.AsType[*panicError](cause); ok {
		level = slog.LevelError
		attributes = append(attributes, "stack", string(panicked.stack))
	}
	s.log.Log(ctx, level, "call ended", attributes...)
	return err
}
