package wire

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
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

// StoredTarget is one target of a snapshot.
type StoredTarget struct {
	ID      uint32
	Points  []geom.Point
	Tracker []byte // from track.Tracker.MarshalBinary
}

// EncodeSnapshot returns a snapshot in a buffer from Pool.
func EncodeSnapshot(targets []StoredTarget) *[]byte {
	size := snapshotHeaderBytes + crc32.Size
	for _, t := range targets {
		size += targetHeaderBytes + storedPointBytes*len(t.Points) + len(t.Tracker)
	}
	buffer := Pool.Get(size)
	data := order.AppendUint32(append((*buffer)[:0], snapshotMagic...), snapshotVersion)
	for _, t := range targets {
		for _, n := range []uint32{t.ID, uint32(len(t.Points)), uint32(len(t.Tracker))} {
			data = order.AppendUint32(data, n)
		}
		for _, p := range t.Points {
			data = order.AppendUint64(order.AppendUint64(data, math.Float64bits(p.X)), math.Float64bits(p.Y))
		}
		data = append(data, t.Tracker...)
	}
	*buffer = order.AppendUint32(data, crc32.Checksum(data, castagnoli))
	return buffer
}

// DecodeSnapshot calls visit with each target, whose tracker bytes are borrowed.
func DecodeSnapshot(data []byte, visit func(StoredTarget) error) error {
	if len(data) < snapshotHeaderBytes+crc32.Size || !bytes.HasPrefix(data, []byte(snapshotMagic)) {
		return BadSnapshot("it does not start like one")
	}
	if version := order.Uint32(data[len(snapshotMagic):]); version != snapshotVersion {
		return BadSnapshot("it has version %d, and this server reads version %d", version, snapshotVersion)
	}
	end := len(data) - crc32.Size
	if crc32.Checksum(data[:end], castagnoli) != order.Uint32(data[end:]) {
		return BadSnapshot("its checksum does not match; send all its pieces, unchanged and in order")
	}
	for rest := data[snapshotHeaderBytes:end]; len(rest) > 0; {
		if len(rest) < targetHeaderBytes {
			return BadSnapshot("it ends inside a target")
		}
		t := StoredTarget{ID: order.Uint32(rest)}
		points, length := int64(order.Uint32(rest[4:])), int64(order.Uint32(rest[8:]))
		if rest = rest[targetHeaderBytes:]; storedPointBytes*points+length > int64(len(rest)) {
			return BadSnapshot("it ends inside target %d", t.ID)
		}
		t.Points = make([]geom.Point, points)
		for i := range t.Points {
			t.Points[i] = geom.Point{X: math.Float64frombits(order.Uint64(rest)), Y: math.Float64frombits(order.Uint64(rest[8:]))}
			rest = rest[storedPointBytes:]
		}
		t.Tracker, rest = rest[:length], rest[length:]
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

// BadSnapshot returns the refusal of a snapshot, with a formatted cause.
func BadSnapshot(format string, args ...any) error {
	return Errorf(pb.Reason_REASON_BAD_SNAPSHOT, "cannot resume from the snapshot: "+format, args...)
}

// SnapshotChunks cuts a snapshot into messages that borrow its bytes.
func SnapshotChunks(snapshot []byte) iter.Seq[*pb.SnapshotChunk] {
	return func(yield func(*pb.SnapshotChunk) bool) {
		left := len(snapshot)
		for data := range slices.Chunk(snapshot, ChunkBytes) {
			left -= len(data)
			if !yield(&pb.SnapshotChunk{Data: data, Last: left == 0}) {
				return
			}
		}
	}
}
