package server_test

import (
	"bytes"
	"errors"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server"
)

var (
	owl   = sync.OnceValue(func() *servertest.Video { return servertest.NewVideo(synth.Demo(320, 240, 40)) })
	flock = sync.OnceValue(func() *servertest.Video { return servertest.NewVideo(synth.Flock(320, 240, 20, 4, 48)) })
)

// noLeaks fails the test if it leaves goroutines behind. Call it first.
func noLeaks(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
}

// rawStream opens a Track call through the generated stub.
func rawStream(t *testing.T, c *client.Client) pb.TrackerService_TrackClient {
	t.Helper()
	stream, err := pb.NewTrackerServiceClient(c.Conn()).Track(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

// request returns frame i of the owl clip, with the target on the first.
func request(i int) *pb.TrackRequest {
	return &pb.TrackRequest{
		Frame:    &pb.Frame{Id: uint64(i), Image: wire.RawProto(owl().Frame(i).Raw)},
		Commands: owl().Commands(i, track.DefaultConfig()),
	}
}

// exchange sends requests, closes its side, and returns every response and how the call ended.
func exchange(stream pb.TrackerService_TrackClient, requests ...*pb.TrackRequest) (responses []*pb.TrackResponse, err error) {
	sent := make(chan struct{})
	defer func() { <-sent }()
	go func() {
		defer close(sent)
		for _, r := range requests {
			if stream.Send(r) != nil {
				return
			}
		}
		_ = stream.CloseSend()
	}()
	return drain(stream)
}

func drain(stream pb.TrackerService_TrackClient) (responses []*pb.TrackResponse, err error) {
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return responses, nil
		} else if err != nil {
			return responses, wire.FromStatus(err)
		}
		responses = append(responses, response)
	}
}

// wantError checks a refusal's reason, and its field unless that is "".
func wantError(t *testing.T, err error, reason pb.Reason, field string) client.Error {
	t.Helper()
	refusal, ok := errors.AsType[*client.Error](wire.FromStatus(err))
	if !ok || refusal.Reason != reason || field != "" && refusal.Field != field {
		t.Fatalf("got %#v (%v), want %v on %q", refusal, err, reason, field)
	}
	return *refusal
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func cornerError(got, want geom.Quad) (worst float64) {
	for i := range got {
		worst = max(worst, got[i].Distance(want[i]))
	}
	return worst
}

func TestPosesEqualTheLibrarysAtAnyWorkerCount(t *testing.T) {
	noLeaks(t)
	custom := track.PaperConfig()
	custom.Particles, custom.PatchSize, custom.BasisSize, custom.UpdateEvery, custom.Seed = 300, 16, 5, 3, 9
	custom.Forgetting, custom.Temperature = 0.9, 0.1
	custom.Noise = track.Noise{X: 3, Y: 2, Scale: 0.01, Rotation: 0.02, Aspect: 0.003, Skew: 0.001}
	custom.Bank = filterbank.Spec{Kind: filterbank.Custom, Kernels: []filterbank.Kernel{{Width: 2, Height: 1, Taps: []complex128{1 + 2i, -1}}}}
	v := flock()
	// Uneven times must reach the tracker too.
	timed := func(i int) client.Frame {
		f := v.Frame(i)
		f.Time, f.HasTime = time.Duration(i+i/4*2)*33*time.Millisecond, true
		return f
	}
	for _, config := range []track.Config{track.DefaultConfig(), custom} {
		want := make([][]track.Estimate, v.Frames)
		for _, target := range v.Targets {
			var tracker *track.Tracker
			for i := range v.Frames {
				f := must(frame.FromRaw(timed(i).Raw))
				if f.Time, f.HasTime = timed(i).Time, true; i == 0 {
					tracker = must(track.New(f, target.Region, config))
				} else {
					tracker.Update(f)
				}
				want[i] = append(want[i], tracker.Estimate())
			}
		}
		for _, workers := range []int{1, 2, 7} {
			running := servertest.Start(t, func(c *server.Config) { c.Workers = workers })
			stream := servertest.Open(t, running.Client, client.TrackOptions{})
			results := must(servertest.Play(stream, v.Frames, func(i int) error { return stream.Send(timed(i), v.Commands(i, config)...) }, nil))
			for i := range v.Frames {
				same := func(got client.Target, want track.Estimate) bool { return got.Estimate == want && got.TrackTime > 0 }
				if !slices.EqualFunc(results[i].Targets, want[i], same) {
					t.Fatalf("%v preset, %d workers, frame %d: got %+v, want %+v", config.Preset, workers, i, results[i], want[i])
				}
			}
		}
	}
}

func TestEveryFormatTracks(t *testing.T) {
	const frames = 8
	v := owl()
	// fill lays the grey picture out with padded rows, pixel by pixel, over neutral bytes.
	fill := func(format frame.Format, pixelBytes, channels, extraRows int) func(int) client.Frame {
		return func(i int) client.Frame {
			grey, stride := v.Frame(i).Raw, v.Width*pixelBytes+16
			data := bytes.Repeat([]byte{128}, stride*(v.Height+extraRows))
			for y := range v.Height {
				for x := range v.Width {
					for c := range channels {
						data[y*stride+x*pixelBytes+c] = grey.Data[y*grey.Stride+x]
					}
				}
			}
			return client.Frame{Raw: frame.Raw{Format: format, Width: v.Width, Height: v.Height, Stride: stride, Data: data}}
		}
	}
	encode := func(write func(io.Writer, int) error) func(int) client.Frame {
		return func(i int) client.Frame {
			var file bytes.Buffer
			if err := write(&file, i); err != nil {
				t.Fatal(err)
			}
			return client.Frame{Encoded: file.Bytes()}
		}
	}
	running := servertest.Start(t)
	for name, picture := range map[string]func(int) client.Frame{
		"gray": fill(frame.Gray8, 1, 1, 0), "rgb": fill(frame.RGB, 3, 3, 0), "bgr": fill(frame.BGR, 3, 3, 0),
		"rgba": fill(frame.RGBA, 4, 3, 0), "bgra": fill(frame.BGRA, 4, 3, 0), "yuyv": fill(frame.YUYV, 2, 1, 0),
		"i420": fill(frame.I420, 1, 1, v.Height/2), "nv12": fill(frame.NV12, 1, 1, v.Height/2),
		"jpeg": encode(func(w io.Writer, i int) error { return jpeg.Encode(w, v.Render(i), nil) }),
		"png":  encode(func(w io.Writer, i int) error { return png.Encode(w, v.Render(i)) }),
	} {
		stream := servertest.Open(t, running.Client, client.TrackOptions{})
		for i := range frames {
			result := servertest.Step(t, stream, picture(i), v.Commands(i, track.DefaultConfig())...)
			if len(result.Targets) != 1 || cornerError(result.Targets[0].Corners, v.Corners(i)) > 6 {
				t.Fatalf("%s, frame %d: got %+v, want corners %v", name, i, result, v.Corners(i))
			}
		}
	}
}

func TestRaw4KFitsDefaultSettings(t *testing.T) {
	stream := servertest.Open(t, servertest.Start(t).Client, client.TrackOptions{})
	raw := frame.Raw{Format: frame.RGBA, Width: 4096, Height: 2160, Data: make([]byte, 4096*2160*4)}
	result := servertest.Step(t, stream, client.Frame{Raw: raw}, client.Add(3, geom.Box(100, 100, 80, 80), track.DefaultConfig()))
	if len(result.Targets) != 1 || result.Targets[0].ID != 3 {
		t.Fatalf("got %+v", result)
	}
}

func TestRecordedModeAnswersEveryFrameAfterHalfClose(t *testing.T) {
	noLeaks(t)
	var requests []*pb.TrackRequest
	for i := range 40 {
		requests = append(requests, request(i))
	}
	responses := must(exchange(rawStream(t, servertest.Start(t).Client), requests...))
	if len(responses) != len(requests) {
		t.Fatalf("%d responses to %d requests", len(responses), len(requests))
	}
	for i, response := range responses {
		if result := response.GetResult(); result.GetFrameId() != uint64(i) || len(result.Estimates) != 1 {
			t.Fatalf("response %d is %v", i, response)
		}
	}
}

func TestLiveModeReportsEveryDropAndKeepsCommandsAndTheNewest(t *testing.T) {
	const frames, corrected = 60, 30
	var requests []*pb.TrackRequest
	for i := range frames {
		requests = append(requests, request(i))
	}
	slow := track.PaperConfig()
	slow.Particles = 20_000
	requests[0].Mode, requests[0].Commands = pb.Mode_MODE_LIVE, owl().Commands(0, slow)
	requests[corrected].Commands = []client.Command{client.Correct(0, owl().Corners(corrected).Box())}
	responses := must(exchange(rawStream(t, servertest.Start(t).Client), requests...))
	dropped := 0
	for i, response := range responses {
		result := response.GetResult()
		if result.GetFrameId() != uint64(i) || result.Dropped == (len(result.Estimates) == 1) {
			t.Fatalf("response %d is %v", i, response)
		}
		if result.Dropped {
			if dropped++; i == 0 || i == corrected || i == frames-1 {
				t.Errorf("frame %d was dropped", i)
			}
		}
	}
	if len(responses) != frames || dropped == 0 {
		t.Errorf("%d responses to %d frames, %d dropped", len(responses), frames, dropped)
	}
}

func TestCommandsMidStream(t *testing.T) {
	v, config := flock(), track.DefaultConfig()
	stream := servertest.Open(t, servertest.Start(t).Client, client.TrackOptions{})
	first, second := v.Targets[0], v.Targets[1]
	at := func(target synth.Target, i int) geom.Region {
		return target.Region.Corners().Transform(target.Pose(i)).Box()
	}
	mark := first.Region.Centre().Add(geom.Point{X: 9, Y: -7})

	commands := map[int][]client.Command{
		0: {client.Add(7, first.Region, config, mark)},
		3: {client.Add(2, at(second, 3), config)},
		6: {client.Attach(2, at(second, 6).Centre())},
	}
	var result *client.Result
	for i := range 12 {
		if result = servertest.Step(t, stream, v.Frame(i), commands[i]...); result.Refused != nil {
			t.Fatal(result.Refused)
		}
	}
	if len(result.Targets) != 2 || result.Targets[0].ID != 2 || result.Targets[1].ID != 7 {
		t.Fatalf("got %+v", result.Targets)
	}
	for i, want := range []geom.Point{at(second, 11).Centre(), first.Pose(11).Apply(mark)} {
		if got := result.Targets[i].Points; len(got) != 1 || got[0].Distance(want) > 3 {
			t.Errorf("target %d carries %v, want %v", result.Targets[i].ID, got, want)
		}
	}

	elsewhere := at(v.Targets[3], 12)
	result = servertest.Step(t, stream, v.Frame(12), client.Remove(2), client.Correct(7, elsewhere), client.GetAppearance(7))
	if len(result.Targets) != 1 || cornerError(result.Targets[0].Corners, elsewhere.Corners()) > 1e-6 ||
		cornerError(first.Region.Corners().Transform(result.Targets[0].Affine), elsewhere.Corners()) > 1e-6 {
		t.Errorf("after a removal and a correction: %+v", result.Targets)
	}
	if a := result.Appearances; len(a) != 1 || a[0].Mean.Rect.Dx() != config.PatchSize || slices.Max(a[0].Mean.Pix) == slices.Min(a[0].Mean.Pix) {
		t.Errorf("appearances: %+v", a)
	}

	if err := stream.Do(client.Remove(7)); err != nil {
		t.Fatal(err)
	}
	if result = must(stream.Recv()); result.Refused != nil || len(servertest.Step(t, stream, v.Frame(13)).Targets) != 0 {
		t.Errorf("a removal without a frame: %+v", result)
	}
}

func TestRefusedCommandsAreNamedAndChangeNothing(t *testing.T) {
	v, config := owl(), track.DefaultConfig()
	running := servertest.Start(t)
	clean, dirty := servertest.Open(t, running.Client, client.TrackOptions{}), servertest.Open(t, running.Client, client.TrackOptions{})
	with := func(change func(*track.Config)) client.Command {
		changed := config
		change(&changed)
		return client.Add(1, v.Region(), changed)
	}
	const invalid = pb.Reason_REASON_INVALID_ARGUMENT
	for _, stream := range []*client.Stream{clean, dirty} {
		servertest.Step(t, stream, v.Frame(0), v.Commands(0, config)...)
	}
	for i, c := range []struct {
		command client.Command
		reason  pb.Reason
		field   string
	}{
		{client.Add(0, v.Region(), config), pb.Reason_REASON_ALREADY_EXISTS, ""},
		{client.Remove(9), pb.Reason_REASON_NOT_FOUND, ""},
		{client.Add(1, geom.Box(math.NaN(), 1, 20, 20), config), invalid, "region.x"},
		{client.Add(1, geom.Box(1, 1, 0, 20), config), invalid, "region.width"},
		{client.Correct(0, geom.Box(1, 1, 20, math.Inf(1))), invalid, "region.height"},
		{client.Correct(0, geom.Box(9000, 1, 20, 20)), invalid, ""},
		{client.Attach(0, geom.Point{}, geom.Point{Y: math.NaN()}), invalid, "points[1]"},
		{with(func(c *track.Config) { c.Particles = 0 }), invalid, "particles"},
		{with(func(c *track.Config) { c.Noise.Skew = math.NaN() }), invalid, "noise.skew"},
		{with(func(c *track.Config) { c.Bank.Scales = 999 }), invalid, "bank.scales"},
		{with(func(c *track.Config) { c.Bank.Kind = 9 }), invalid, "bank.kind"},
		{with(func(c *track.Config) { c.Preset = 9 }), invalid, "preset"},
		{&pb.Command{}, invalid, "action"},
		{&pb.Command{Target: 1, Action: &pb.Command_Add{Add: &pb.AddTarget{}}}, invalid, ""},
	} {
		got, want := servertest.Step(t, dirty, v.Frame(i+1), c.command), servertest.Step(t, clean, v.Frame(i+1))
		wantError(t, errors.Join(got.Refused...), c.reason, c.field)
		if len(got.Targets) != 1 || got.Targets[0].Estimate != want.Targets[0].Estimate {
			t.Fatalf("refusing %v changed the stream: %+v", c.command, got.Targets)
		}
	}
}

func TestBadFramesGetTheirOwnErrorAndTheStreamGoesOn(t *testing.T) {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, owl().Render(0), nil); err != nil {
		t.Fatal(err)
	}
	const gray = pb.ImageFormat_IMAGE_FORMAT_GRAY8
	cases := []struct {
		image  *pb.Image
		reason pb.Reason
	}{
		{nil, pb.Reason_REASON_BAD_IMAGE},
		{&pb.Image{Data: file.Bytes()[:file.Len()/2]}, pb.Reason_REASON_BAD_IMAGE},
		{&pb.Image{Data: []byte("GIF89a\xff\xfe")}, pb.Reason_REASON_UNSUPPORTED_IMAGE},
		{&pb.Image{Data: make([]byte, 4), Format: 99, Width: 2, Height: 2}, pb.Reason_REASON_UNSUPPORTED_IMAGE},
		{&pb.Image{Data: make([]byte, 3), Format: gray, Width: 2, Height: 2}, pb.Reason_REASON_BAD_IMAGE},
		{&pb.Image{Data: make([]byte, 4), Format: gray, Width: 2, Height: 2, Stride: math.MaxUint32}, pb.Reason_REASON_BAD_IMAGE},
		{&pb.Image{Data: make([]byte, 4), Format: gray}, pb.Reason_REASON_BAD_IMAGE},
		{&pb.Image{Data: make([]byte, 4), Format: gray, Width: math.MaxUint32, Height: math.MaxUint32}, pb.Reason_REASON_IMAGE_TOO_LARGE},
	}
	requests := []*pb.TrackRequest{request(0)}
	for _, c := range cases {
		requests = append(requests, &pb.TrackRequest{
			Frame: &pb.Frame{Id: 77, Image: c.image}, Commands: []client.Command{client.Correct(0, owl().Region())},
		})
	}
	running := servertest.Start(t)
	responses := must(exchange(rawStream(t, running.Client), append(requests, request(1))...))
	for i, c := range cases {
		result := responses[i+1].GetResult()
		if result.GetFrameId() != 77 || result.Error.GetReason() != c.reason || len(result.Estimates) != 0 || len(result.CommandErrors) != 1 {
			t.Errorf("case %d: got %v, want %v", i, result, c.reason)
		}
	}
	want := must(exchange(rawStream(t, running.Client), request(0), request(1)))[1].GetResult().Estimates[0]
	if got := responses[len(cases)+1].GetResult().Estimates[0]; !slices.Equal(got.Affine, want.Affine) {
		t.Errorf("after the bad frames the pose is %v, want %v", got.Affine, want.Affine)
	}
}
