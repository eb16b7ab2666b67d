package server_test

import (
	"bytes"
	"image/jpeg"
	"io"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server"
)

// script is a TrackConn that sends encoded requests, and checks that the responses can be encoded.
type script struct {
	requests  [][]byte
	responses []*pb.TrackResponse
}

func (s *script) NextMessage() (io.Reader, error) {
	if len(s.requests) == 0 {
		return nil, io.EOF
	}
	next := s.requests[0]
	s.requests = s.requests[1:]
	return bytes.NewReader(next), nil
}

func (s *script) Send(response *pb.TrackResponse) error {
	s.responses = append(s.responses, proto.CloneOf(response))
	_, err := proto.Marshal(response)
	return err
}

// fuzzRig is a small server, and a tiny clip to seed it with.
type fuzzRig struct {
	server *server.Server
	clip   *servertest.Video
}

func newFuzzRig(f *testing.F) fuzzRig {
	running := servertest.Start(f, func(c *server.Config) {
		c.Limits.Targets, c.Limits.Particles, c.Limits.Pixels, c.Limits.BankFilters = 2, 300, 1<<16, 256
	})
	return fuzzRig{running.Server, servertest.NewVideo(synth.Flock(32, 24, 2, 1, 14))}
}

func (r fuzzRig) request(i int, commands ...client.Command) []byte {
	return must(proto.Marshal(&pb.TrackRequest{
		Frame: &pb.Frame{Image: wire.RawProto(r.clip.Frame(i).Raw), TimeNs: new(int64(i) << 25)}, Commands: commands,
	}))
}

// play fails if anything in the requests made the server panic, or blame itself.
func (r fuzzRig) play(t testing.TB, requests ...[]byte) []*pb.TrackResponse {
	t.Helper()
	conn := &script{requests: requests}
	if err := r.server.ServeTrack(t.Context(), conn); wire.Reason(err) == pb.Reason_REASON_INTERNAL {
		t.Fatal(err)
	}
	return conn.responses
}

func smallConfigs() []track.Config {
	configs := []track.Config{track.DefaultConfig(), track.PaperConfig()}
	for i := range configs {
		configs[i].PatchSize, configs[i].Particles, configs[i].BasisSize, configs[i].UpdateEvery = 16, 16, 2, 1
	}
	configs[1].Bank = filterbank.Spec{Kind: filterbank.Custom, Kernels: []filterbank.Kernel{{Width: 2, Height: 1, Taps: []complex128{1, -1i}}}}
	return configs
}

func FuzzRequests(f *testing.F) {
	r := newFuzzRig(f)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, r.clip.Render(1), nil); err != nil {
		f.Fatal(err)
	}
	for _, config := range smallConfigs() {
		first := r.request(0, client.Add(1, r.clip.Region(), config, geom.Point{X: 3, Y: 4}))
		f.Add(first, r.request(1, client.Correct(1, geom.Region{X: 2, Y: 3, W: 20, H: 9, Degrees: 30}), client.Attach(1, geom.Point{X: 1})))
		f.Add(first, r.request(1, client.GetAppearance(1), client.Remove(2)))
		f.Add(first, must(proto.Marshal(&pb.TrackRequest{Frame: &pb.Frame{Image: &pb.Image{Data: file.Bytes()}}, Snapshot: true, Mode: pb.Mode_MODE_LIVE})))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) { r.play(t, first, second, r.request(1)) })
}

// FuzzSnapshots patches a stored tracker and seals it again, to get past the checksum.
func FuzzSnapshots(f *testing.F) {
	r := newFuzzRig(f)
	var trackers [][]byte
	for i, config := range smallConfigs() {
		responses := r.play(f, r.request(0, client.Add(0, r.clip.Region(), config)), r.request(1), must(proto.Marshal(&pb.TrackRequest{Snapshot: true})))
		if err := wire.DecodeSnapshot(snapshotIn(responses), func(s wire.StoredTarget) error {
			trackers = append(trackers, s.Tracker)
			return nil
		}); err != nil {
			f.Fatal(err)
		}
		for _, at := range []uint{0, 8, 40, 140, 200, 300, 1500, 1 << 15} {
			f.Add(uint(i), at, []byte{0xff, 0xff, 0xf0, 0x7f})
		}
	}
	f.Fuzz(func(t *testing.T, which, at uint, patch []byte) {
		tracker := bytes.Clone(trackers[which%uint(len(trackers))])
		copy(tracker[at%uint(len(tracker)):], patch)
		chunk := &pb.SnapshotChunk{Data: *wire.EncodeSnapshot([]wire.StoredTarget{{Tracker: tracker}}), Last: true}
		r.play(t, must(proto.Marshal(&pb.TrackRequest{Resume: chunk})), r.request(0), r.request(1, client.GetAppearance(0)))
	})
}
