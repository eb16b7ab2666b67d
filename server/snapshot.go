package server

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// A snapshot, with little-endian numbers:
//
//	"EIGENSNP", version uint32
//	for each target: id, points, tracker length uint32; x, y float64 for each point; the tracker's own encoding
//	CRC-32C of all the above, uint32
const (
	snapshotMagic   = "EIGENSNP"
	snapshotVersion = 1

	snapshotHeaderBytes, targetHeaderBytes, storedPointBytes = len(snapshotMagic) + 4, 12, 16
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	order      = binary.LittleEndian
)

// storedTarget is one target of a snapshot.
type storedTarget struct {
	id      uint32
	points  []geom.Point
	tracker []byte
}

func encodeSnapshot(targets []storedTarget) *[]byte {
	size := snapshotHeaderBytes + crc32.Size
	for _, t := range targets {
		size += targetHeaderBytes + storedPointBytes*len(t.points) + len(t.tracker)
	}
	buffer := wire.Pool.Get(size)
	data := order.AppendUint32(append((*buffer)[:0], snapshotMagic...), snapshotVersion)
	for _, t := range targets {
		for _, n := range []uint32{t.id, uint32(len(t.points)), uint32(len(t.tracker))} {
			data = order.AppendUint32(data, n)
		}
		for _, p := range t.points {
			data = order.AppendUint64(order.AppendUint64(data, math.Float64bits(p.X)), math.Float64bits(p.Y))
		}
		data = append(data, t.tracker...)
	}
	*buffer = order.AppendUint32(data, crc32.Checksum(data, castagnoli))
	return buffer
}

// decodeSnapshot calls visit with each target, whose tracker bytes are borrowed.
func decodeSnapshot(data []byte, visit func(storedTarget) error) error {
	if len(data) < snapshotHeaderBytes+crc32.Size || !bytes.HasPrefix(data, []byte(snapshotMagic)) {
		return badSnapshot("it does not start like one")
	}
	if version := order.Uint32(data[len(snapshotMagic):]); version != snapshotVersion {
		return badSnapshot("it has version %d, and this server reads version %d", version, snapshotVersion)
	}
	end := len(data) - crc32.Size
	if crc32.Checksum(data[:end], castagnoli) != order.Uint32(data[end:]) {
		return badSnapshot("its checksum does not match; send all its pieces, unchanged and in order")
	}
	for rest := data[snapshotHeaderBytes:end]; len(rest) > 0; {
		if len(rest) < targetHeaderBytes {
			return badSnapshot("it ends inside a target")
		}
		t := storedTarget{id: order.Uint32(rest)}
		points, length := int64(order.Uint32(rest[4:])), int64(order.Uint32(rest[8:]))
		if rest = rest[targetHeaderBytes:]; storedPointBytes*points+length > int64(len(rest)) {
			return badSnapshot("it ends inside target %d", t.id)
		}
		t.points = make([]geom.Point, points)
		for i := range t.points {
			t.points[i] = geom.Point{X: math.Float64frombits(order.Uint64(rest)), Y: math.Float64frombits(order.Uint64(rest[8:]))}
			rest = rest[storedPointBytes:]
		}
		t.tracker, rest = rest[:length], rest[length:]
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

func badSnapshot(format string, args ...any) error {
	return wire.Errorf(pb.Reason_REASON_BAD_SNAPSHOT, "cannot resume from the snapshot: "+format, args...)
}

func (s *session) sendSnapshot() error {
	started := time.Now()
	scratch := s.server.memory.hold()
	defer scratch.release()
	stored := make([]storedTarget, len(s.targets))
	for i, t := range s.targets {
		state, err := t.tracker.MarshalBinary()
		if err != nil {
			return err
		}
		if err := scratch.grow(2 * len(state)); err != nil {
			return err
		}
		stored[i] = storedTarget{t.id, t.points, state}
	}
	snapshot := encodeSnapshot(stored)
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
	return decodeSnapshot(snapshot, func(stored storedTarget) error {
		var tracker *track.Tracker
		err := s.server.cpu.run(ctx, laneSlow, func(workers int) (err error) {
			if tracker, err = track.Restore(stored.tracker, workers); err != nil {
				return badSnapshot("target %d: %v", stored.id, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := s.insert(stored.id, tracker.Config(), stored.points, func(t *target) error {
			t.tracker = tracker
			return nil
		}); err != nil {
			return fmt.Errorf("cannot resume target %d: %w", stored.id, err)
		}
		return nil
	})
}

// checkResumed refuses to go on from half a snapshot.
func (s *session) checkResumed() error {
	if s.resuming != nil {
		return badSnapshot("its last piece is missing")
	}
	return nil
}
