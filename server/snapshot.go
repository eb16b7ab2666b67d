package server

import (
	"context"
	"fmt"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

func (s *session) sendSnapshot() error {
	started := time.Now()
	scratch := s.server.memory.hold()
	defer scratch.release()
	stored := make([]wire.StoredTarget, len(s.targets))
	for i, t := range s.targets {
		state, err := t.tracker.MarshalBinary()
		if err != nil {
			return err
		}
		if err := scratch.grow(2 * len(state)); err != nil {
			return err
		}
		stored[i] = wire.StoredTarget{ID: t.id, Points: t.points, Tracker: state}
	}
	snapshot := wire.EncodeSnapshot(stored)
	defer wire.Pool.Put(snapshot)
	s.server.metrics.snapshots.Observe(time.Since(started).Seconds())
	for chunk := range wire.SnapshotChunks(*snapshot) {
		if err := s.send(&pb.TrackResponse{Kind: &pb.TrackResponse_Snapshot{Snapshot: chunk}}); err != nil {
			return err
		}
	}
	return nil
}

// handOver ends the stream with its snapshot and the reason. A stream without a
// result sends none: the snapshot that it resumes from may still be on its way.
func (s *session) handOver(reason error) error {
	if s.answered {
		if err := s.sendSnapshot(); err != nil {
			return err
		}
	}
	return reason
}

// resume takes one piece of a snapshot, and restores the targets at the last.
func (s *session) resume(ctx context.Context, chunk *pb.SnapshotChunk) error {
	if s.answered || s.resumed {
		return wire.Invalid("resume", "too late", "one snapshot, before the stream's first frame or command")
	}
	// Twice the size allows for the buffer's growth, and for decoding it.
	if err := s.hold.grow(2 * len(chunk.Data)); err != nil {
		return err
	}
	s.resuming = append(s.resuming, chunk.Data...)
	if !chunk.Last {
		return nil
	}
	snapshot := s.resuming
	s.resuming, s.resumed = nil, true
	defer s.hold.shrink(2 * len(snapshot))
	return wire.DecodeSnapshot(snapshot, func(stored wire.StoredTarget) error {
		var tracker *track.Tracker
		err := s.server.cpu.run(ctx, laneSlow, func(workers int) (err error) {
			if tracker, err = track.Restore(stored.Tracker, workers); err != nil {
				return wire.BadSnapshot("target %d: %v", stored.ID, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := s.insert(stored.ID, tracker.Config(), stored.Points, func(t *target) error {
			t.tracker = tracker
			return nil
		}); err != nil {
			return fmt.Errorf("cannot resume target %d: %w", stored.ID, err)
		}
		return nil
	})
}

// checkResumed refuses to go on from half a snapshot.
func (s *session) checkResumed() error {
	if s.resuming != nil {
		return wire.BadSnapshot("its last piece is missing")
	}
	return nil
}
