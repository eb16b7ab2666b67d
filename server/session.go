package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// session is the state of one Track stream. One goroutine owns it.
type session struct {
	server  *Server
	hold    *hold
	send    func(*pb.TrackResponse) error
	targets []*target // by rising id

	answered bool   // a result has been sent
	resuming []byte // the pieces of a snapshot so far; nil unless one is arriving
	resumed  bool
}

// target is one tracker and what the stream keeps beside it.
type target struct {
	id      uint32
	tracker *track.Tracker
	points  []geom.Point // in the target's first frame

	bytes  int           // reserved for it
	state  track.State   // as counted in the metrics
	cost   time.Duration // a running mean of took, which picks its lane
	took   time.Duration // on the current frame
	placed bool          // added or corrected on the current frame, so not to be updated
}

// handle answers one request. An error ends the stream.
func (s *session) handle(ctx context.Context, r *request) error {
	if !r.dropped() {
		defer r.message.free()
	}
	if r.Resume != nil {
		if err := s.resume(ctx, r.Resume); err != nil {
			return err
		}
	}
	hasResult := r.Frame != nil || len(r.Commands) > 0
	if hasResult || r.Snapshot {
		if err := s.checkResumed(); err != nil {
			return err
		}
	}
	if hasResult {
		result, err := s.answer(ctx, r)
		if err != nil {
			return err
		}
		s.answered = true
		if err := s.send(&pb.TrackResponse{Kind: &pb.TrackResponse_Result{Result: result}}); err != nil {
			return err
		}
	}
	if r.Snapshot {
		return s.sendSnapshot()
	}
	return nil
}

// answer decodes the frame, if there is one, and takes the step.
func (s *session) answer(ctx context.Context, r *request) (*pb.Result, error) {
	if r.Frame == nil {
		result := new(pb.Result)
		return result, s.step(ctx, nil, r.Commands, result)
	}
	metrics := s.server.metrics
	result := &pb.Result{FrameId: &r.Frame.Id}
	if r.dropped() {
		result.Dropped = true
		metrics.dropped.Inc()
		return result, nil
	}
	queued := time.Since(r.arrived)
	result.QueueMs = wire.Milliseconds(queued)

	pixels := s.server.memory.hold()
	defer pixels.release()
	var tracking time.Duration
	for _, t := range s.targets {
		tracking = max(tracking, t.cost)
	}
	f, decoding, err := s.server.openFrame(ctx, pixels, r.Frame.Image, laneFor(tracking))
	if err != nil {
		if !isRefusal(err) {
			return nil, err
		}
		result.Error = wire.ErrorProto(fmt.Errorf("frame %d: %w", r.Frame.Id, err))
		metrics.refused.Inc()
		return result, s.step(ctx, nil, r.Commands, result)
	}
	defer f.Release()
	f.Time, f.HasTime = time.Duration(r.Frame.GetTimeNs()), r.Frame.TimeNs != nil
	if err := s.step(ctx, f, r.Commands, result); err != nil {
		return nil, err
	}
	decoding += f.DecodeTime()
	result.DecodeMs = wire.Milliseconds(decoding)
	metrics.tracked.Inc()
	metrics.queue.Observe(queued.Seconds())
	metrics.decode.Observe(decoding.Seconds())
	metrics.total.Observe(time.Since(r.arrived).Seconds())
	return result, nil
}

// isRefusal reports whether err lies in the request, and so would be the same on
// any replica at any time. Other errors end the stream, to be resumed: skipping a
// frame or command for a passing cause would change every later pose.
func isRefusal(err error) bool {
	reason := wire.Translate(err).Reason
	return reason != pb.Reason_REASON_INTERNAL && reason != pb.Reason_REASON_OVERLOADED
}

// step applies the commands that place targets, tracks the other targets, then
// applies the commands that depend on the new poses. f may be nil.
func (s *session) step(ctx context.Context, f *frame.Frame, commands []*pb.Command, result *pb.Result) error {
	apply := func(afterTracking bool) error {
		for i, command := range commands {
			if needsPose(command) != afterTracking {
				continue
			}
			if err := s.apply(ctx, f, command, result); err != nil {
				if !isRefusal(err) {
					return err
				}
				result.CommandErrors = append(result.CommandErrors, &pb.CommandError{
					Index: uint32(i), Target: command.Target,
					Error: wire.ErrorProto(fmt.Errorf("target %d: %w", command.Target, err)),
				})
			}
		}
		return nil
	}
	if limit := commandsPerTarget * s.server.config.Limits.Targets; len(commands) > limit {
		return wire.OverLimit("commands", len(commands), limit)
	}
	if err := apply(false); err != nil {
		return err
	}
	if f != nil {
		if err := s.update(ctx, f); err != nil {
			return err
		}
	}
	if err := apply(true); err != nil {
		return err
	}
	slices.SortFunc(result.CommandErrors, func(a, b *pb.CommandError) int { return cmp.Compare(a.Index, b.Index) })
	if f != nil {
		result.Estimates = s.estimates()
	}
	return nil
}

// update tracks every target that no command has placed in f.
func (s *session) update(ctx context.Context, f *frame.Frame) error {
	cpu := s.server.cpu
	return cpu.spread(len(s.targets), func(i int) error {
		t := s.targets[i]
		if t.placed {
			return nil
		}
		return cpu.run(ctx, laneFor(t.cost), func(workers int) error {
			t.tracker.SetWorkers(max(1, workers/len(s.targets)))
			t.took = timeTracking(f, func() { t.tracker.Update(f) })
			t.cost += (t.took - t.cost) / 4
			return nil
		})
	})
}

// timeTracking returns how long work took, less the lazy decoding that f did meanwhile.
func timeTracking(f *frame.Frame, work func()) time.Duration {
	started, decoded := time.Now(), f.DecodeTime()
	work()
	return max(0, time.Since(started)-(f.DecodeTime()-decoded))
}

// estimates ends a frame: it reports and counts every target.
func (s *session) estimates() []*pb.Estimate {
	metrics := s.server.metrics
	estimates := make([]*pb.Estimate, len(s.targets))
	for i, t := range s.targets {
		estimate := t.tracker.Estimate()
		estimates[i] = wire.EstimateProto(t.id, estimate, t.points, t.took)
		metrics.track.Observe(t.took.Seconds())
		if estimate.State != t.state {
			metrics.targets[t.state].Dec()
			metrics.targets[estimate.State].Inc()
		}
		t.state, t.placed = estimate.State, false
	}
	return estimates
}

func (s *session) close() {
	for _, t := range s.targets {
		s.server.metrics.targets[t.state].Dec()
	}
}
