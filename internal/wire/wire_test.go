package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

func marshal(t testing.TB, message proto.Message) []byte {
	t.Helper()
	data, err := proto.Marshal(message)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func FuzzDecodeTrackRequestEqualsUnmarshal(f *testing.F) {
	whole := marshal(f, &pb.TrackRequest{
		Frame:    &pb.Frame{Id: 4, TimeNs: new(int64(-1)), Image: &pb.Image{Data: []byte("pixels"), Width: 3}},
		Commands: []*pb.Command{{Target: 2}}, Snapshot: true,
	})
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	f.Add(append(whole, marshal(f, &pb.TrackRequest{Frame: &pb.Frame{Image: &pb.Image{Data: []byte("later"), Height: 2}}})...))
	f.Fuzz(func(t *testing.T, data []byte) {
		want := new(pb.TrackRequest)
		Expansion(data, want.ProtoReflect().Descriptor())
		wantErr := proto.Unmarshal(data, want)
		got, err := DecodeTrackRequest(data)
		if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Errorf("got %v, %v; want %v, %v", got, err, want, wantErr)
		}
	})
}

func TestDecodeTrackRequestBorrowsPixels(t *testing.T) {
	data := marshal(t, &pb.TrackRequest{Frame: &pb.Frame{Image: &pb.Image{Data: []byte("pixels")}}})
	request, err := DecodeTrackRequest(data)
	if err != nil || &request.Frame.Image.Data[0] != &data[bytes.Index(data, []byte("pixels"))] {
		t.Errorf("the pixels were copied (%v)", err)
	}
}

func TestExpansionBoundsWhatDecodingAllocates(t *testing.T) {
	full := &pb.Command{Action: &pb.Command_Add{Add: &pb.AddTarget{Region: &pb.Region{}, Config: TrackerConfigProto(track.Config{})}}}
	for _, command := range []*pb.Command{{}, full} {
		data, request := marshal(t, &pb.TrackRequest{Commands: slices.Repeat([]*pb.Command{command}, 10_000)}), new(pb.TrackRequest)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := proto.Unmarshal(data, request)
		runtime.ReadMemStats(&after)
		if got, bound := int(after.TotalAlloc-before.TotalAlloc), len(data)+Expansion(data, request.ProtoReflect().Descriptor()); err != nil || got > bound {
			t.Errorf("%d bytes allocated %d, over the bound of %d (%v)", len(data), got, bound, err)
		}
	}
}

func TestPoolSizes(t *testing.T) {
	for length := 0; length < 1<<22; length += 1 + length/37 {
		buffer := Pool.Get(length)
		if len(*buffer) != length || cap(*buffer) > max(64, length+length/4) {
			t.Fatalf("asked for %d, got %d of %d", length, len(*buffer), cap(*buffer))
		}
		Pool.Put(buffer)
	}
}

// Version 1, written out by hand from its description. Every later release must read it.
func TestSnapshotLayout(t *testing.T) {
	body, err := hex.DecodeString("454947454e534e50" + "01000000" + "07000000" + "01000000" + "02000000" + "000000000000f03f" + "00000000000000c0" + "abcd")
	if err != nil {
		t.Fatal(err)
	}
	golden := order.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
	want := []StoredTarget{{7, []geom.Point{{X: 1, Y: -2}}, []byte{0xab, 0xcd}}}
	if got, err := decodeAll(golden); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func decodeAll(data []byte) (targets []StoredTarget, err error) {
	err = DecodeSnapshot(data, func(t StoredTarget) error {
		targets = append(targets, t)
		return nil
	})
	return targets, err
}

func FuzzSnapshotRoundTrip(f *testing.F) {
	seed := *EncodeSnapshot([]StoredTarget{{1, make([]geom.Point, 2), []byte("state")}, {}})
	f.Add(seed[:len(seed)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		sealed := order.AppendUint32(slices.Clip(body), crc32.Checksum(body, castagnoli))
		if targets, err := decodeAll(sealed); err == nil && !bytes.Equal(*EncodeSnapshot(targets), sealed) {
			t.Error("it encodes differently")
		} else if err != nil && Reason(err) != pb.Reason_REASON_BAD_SNAPSHOT {
			t.Error(err)
		}
	})
}

func TestAbsentConfigFieldsTakeThePresets(t *testing.T) {
	want := track.PaperConfig()
	want.Seed, want.Noise.X = 0, 0
	got, err := TrackerConfig(&pb.TrackerConfig{Preset: pb.Preset_PRESET_PAPER, Seed: new(uint64(0)), Noise: &pb.Noise{X: new(0.0)}})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestErrorsSurviveAStatus(t *testing.T) {
	sent := status.Convert(Status(fmt.Errorf("target 3: %w", &track.FieldError{Field: "region.x", Given: "NaN\xff", Allowed: "finite"})))
	got, ok := errors.AsType[*Error](FromStatus(sent.Err()))
	if !ok || sent.Code() != codes.InvalidArgument || got.Field != "region.x" || got.Given != "NaN\uFFFD" || got.Allowed != "finite" || got.Message != sent.Message() {
		t.Errorf("got %v: %#v", sent.Code(), got)
	}
	for number, name := range pb.Reason_name {
		if _, ok := reasonCodes[pb.Reason(number)]; !ok && number != 0 {
			t.Errorf("%s has no status code", name)
		}
	}
}
