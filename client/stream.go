package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/mem"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// TrackOptions tune a stream. A zero field takes its default.
type TrackOptions struct {
	// Live lets the newest frame win. Otherwise every frame is tracked.
	Live bool
	// InFlight is the number of requests that may be unanswered: 8, or 4 if Live.
	InFlight int
	// ReplayBytes bounds what is kept for replay: 128 MiB, or one request if that is larger.
	ReplayBytes int
	// CheckpointEvery is the time between checkpoints, for each 512 KiB of the
	// last one: 5 s, or 2 s if Live. One is also taken when half of ReplayBytes is used.
	CheckpointEvery time.Duration
	// StallTimeout is how long the server may owe an answer: 10 s. It doubles
	// after each stall, in case the work is merely slow. Without reconnection the
	// default is a day.
	StallTimeout time.Duration
	// Retries is the number of reconnections in a row that may bring no progress: 8,
	// over about 16 s. A negative number turns reconnection and checkpoints off.
	Retries int
	// OnReconnect is told why a connection is being replaced.
	OnReconnect func(cause error)
	// Resume is a snapshot from Stream.Snapshot to carry on from.
	Resume []byte
}

func (o TrackOptions) withDefaults() TrackOptions {
	inFlight, checkpointEvery := 8, 5*time.Second
	if o.Live {
		inFlight, checkpointEvery = 4, 2*time.Second
	}
	stallTimeout := 10 * time.Second
	if o.Retries < 0 {
		stallTimeout = 24 * time.Hour
	}
	o.InFlight = cmp.Or(max(0, o.InFlight), inFlight)
	o.ReplayBytes = cmp.Or(max(0, o.ReplayBytes), 128<<20)
	o.CheckpointEvery = cmp.Or(max(0, o.CheckpointEvery), checkpointEvery)
	o.StallTimeout = cmp.Or(max(0, o.StallTimeout), stallTimeout)
	o.Retries = cmp.Or(o.Retries, 8)
	return o
}

// Stream tracks targets through one video, across broken connections and server
// restarts. One goroutine may send while another receives.
type Stream struct {
	client  *Client
	options TrackOptions
	cancel  context.CancelFunc
	done    chan struct{}

	mu       sync.Mutex
	changed  sync.Cond // callers wait here
	writable sync.Cond // the goroutines that serve the connection wait here

	pending        []*entry // not yet returned by Recv
	log            []*entry // requests since the checkpoint
	logBytes       int
	unanswered     int // entries of log that have never been answered
	checkpoint     []byte
	wantCheckpoint bool
	closed         bool  // by CloseSend
	err            error // why the stream ended early
}

// entry is one Send, Skip or Do.
type entry struct {
	request   mem.Buffer // encoded, while in the log
	frameID   uint64
	droppable bool
	written   bool    // to some connection
	answered  bool    // so a later answer is a repeat
	refused   int     // errors in the first answer
	result    *Result // until Recv returns it
}

// Track opens a stream, which must be closed. It fails at once if the server
// cannot be reached or refuses; only later breaks are retried.
func (c *Client) Track(ctx context.Context, options TrackOptions) (*Stream, error) {
	ctx, cancel := context.WithCancel(ctx)
	s := &Stream{client: c, options: options.withDefaults(), cancel: cancel, done: make(chan struct{}), checkpoint: options.Resume}
	s.changed.L, s.writable.L = &s.mu, &s.mu
	first, err := s.open(ctx, c.conn, s.options.StallTimeout)
	if err != nil {
		cancel()
		return nil, c.unreachable(err)
	}
	context.AfterFunc(ctx, func() { s.fail(ctx.Err()) })
	go func() {
		defer close(s.done)
		s.fail(s.run(ctx, first))
	}()
	return s, nil
}

// Send queues a frame, with commands that refer to it. It copies the pixels.
//
// In recorded mode it waits while InFlight results have not been received, so
// call Recv after each Send, or from another goroutine. In live mode a frame
// that is still queued here is dropped instead, unless it has commands.
func (s *Stream) Send(f Frame, commands ...Command) error {
	return s.enqueue(&pb.TrackRequest{Frame: f.proto(), Commands: commands})
}

// Do sends commands that need no frame: Remove, Attach and GetAppearance.
func (s *Stream) Do(commands ...Command) error {
	if len(commands) == 0 {
		return errors.New("no command was given")
	}
	return s.enqueue(&pb.TrackRequest{Commands: commands})
}

// Skip makes Recv report, in its turn, a frame that could not be read.
func (s *Stream) Skip(frameID uint64, cause error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.awaitWindow(); err != nil {
		return err
	}
	s.pending = append(s.pending, &entry{result: &Result{FrameID: frameID, Err: cause}})
	s.changed.Broadcast()
	return nil
}

func (s *Stream) enqueue(request *pb.TrackRequest) error {
	encoded, err := wire.Encode(request)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if request.Frame != nil {
		s.dropQueued()
	}
	err = s.awaitWindow()
	for err == nil && len(s.log) > 0 && s.logBytes+encoded.Len() > s.options.ReplayBytes {
		s.wantCheckpoint = s.options.Retries >= 0
		s.writable.Broadcast()
		s.changed.Wait()
		err = s.sendError()
	}
	if err != nil {
		encoded.Free()
		return err
	}
	e := &entry{
		request: encoded, frameID: request.Frame.GetId(),
		droppable: s.options.Live && len(request.Commands) == 0,
	}
	s.pending, s.log = append(s.pending, e), append(s.log, e)
	s.logBytes += encoded.Len()
	s.unanswered++
	s.writable.Broadcast()
	return nil
}

// dropQueued drops the live frame, if any, that has yet to be written.
func (s *Stream) dropQueued() {
	for i := len(s.log) - 1; i >= 0 && !s.log[i].written; i-- {
		if e := s.log[i]; e.droppable {
			e.result = &Result{FrameID: e.frameID, Dropped: true}
			s.unanswered--
			s.forget(i, i+1)
			return
		}
	}
}

// forget takes log[from:to] out of the log.
func (s *Stream) forget(from, to int) {
	for _, e := range s.log[from:to] {
		s.logBytes -= e.request.Len()
		e.request.Free()
		e.request = nil
	}
	s.log = slices.Delete(s.log, from, to)
	s.changed.Broadcast()
}

// maxUnreceived bounds the results that pile up when a live stream's owner never calls Recv.
const maxUnreceived = 1 << 16

func (s *Stream) awaitWindow() error {
	window := s.options.InFlight
	if s.options.Live {
		window = maxUnreceived
	}
	for s.sendError() == nil && len(s.pending) >= window {
		s.changed.Wait()
	}
	return s.sendError()
}

func (s *Stream) sendError() error {
	if s.err == nil && s.closed {
		return errors.New("the stream is closed for sending")
	}
	return s.err
}

// Recv returns one result for each Send, Skip and Do, in order and never twice.
// After CloseSend and the last result it returns io.EOF.
func (s *Stream) Recv() (*Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch {
		case len(s.pending) > 0 && s.pending[0].result != nil:
			e := s.pending[0]
			result := e.result
			e.result, s.pending[0], s.pending = nil, nil, s.pending[1:]
			s.changed.Broadcast()
			return result, nil
		case len(s.pending) == 0 && s.closed:
			return nil, io.EOF
		case s.err != nil:
			return nil, s.err
		}
		s.changed.Wait()
	}
}

// Snapshot returns the stream's state after everything sent so far, for
// TrackOptions.Resume. Call it from the goroutine that sends.
func (s *Stream) Snapshot() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.options.Retries < 0 {
		return nil, errors.New("the stream takes no checkpoints, because Retries is negative")
	}
	for s.sendError() == nil && len(s.log) > 0 {
		s.wantCheckpoint = true
		s.writable.Broadcast()
		s.changed.Wait()
	}
	if err := s.sendError(); err != nil {
		return nil, err
	}
	return slices.Clone(s.checkpoint), nil
}

// CloseSend says that nothing more will be sent. Results keep coming.
func (s *Stream) CloseSend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.changed.Broadcast()
	s.writable.Broadcast()
}

// closeLinger is how long Close lets a finished stream end cleanly.
const closeLinger = 200 * time.Millisecond

// Close ends the stream, abandoning unanswered frames.
func (s *Stream) Close() {
	s.mu.Lock()
	finished := s.unanswered == 0
	s.mu.Unlock()
	if finished {
		s.CloseSend()
		defer time.AfterFunc(closeLinger, s.cancel).Stop()
	} else {
		s.cancel()
	}
	<-s.done
	s.cancel()
	s.fail(context.Canceled)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget(0, len(s.log))
}

func (s *Stream) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
	s.changed.Broadcast()
	s.writable.Broadcast()
}
