package client_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const frames = 80

var video = sync.OnceValue(func() *servertest.Video { return servertest.NewVideo(synth.Flock(240, 160, frames, 2, 48)) })

// sendStep sends frame i of a script with every kind of command and a bad frame.
func sendStep(stream *client.Stream, i int) error {
	v := video()
	f, commands := v.Frame(i), v.Commands(i, track.DefaultConfig())
	f.Time, f.HasTime = time.Duration(i)*40*time.Millisecond, true
	switch i {
	case 11:
		commands = []client.Command{client.Attach(0, geom.Point{X: 50, Y: 60}), client.Remove(99)}
	case 17:
		f.Encoded = []byte("not a picture")
	case 23:
		return stream.Skip(f.ID, errors.New("unreadable"))
	case 29:
		commands = []client.Command{client.Correct(0, v.Corners(i).Box())}
	case 41:
		commands = []client.Command{client.Remove(1), client.Add(5, v.Corners(i).Box(), track.DefaultConfig())}
	}
	return stream.Send(f, commands...)
}

// playScript returns the script's results without their timings, and how often
// the stream reconnected. It calls each with the number of results so far.
func playScript(t *testing.T, address string, options client.TrackOptions, each func(received int)) ([]*client.Result, int) {
	t.Helper()
	var reconnections atomic.Int32
	options.OnReconnect = func(error) { reconnections.Add(1) }
	stream := servertest.Open(t, servertest.Dial(t, address, client.Options{}), options)
	results, err := servertest.Play(stream, frames, func(i int) error { return sendStep(stream, i) }, each)
	if err != nil {
		t.Fatal(err)
	}
	return untimed(results), int(reconnections.Load())
}

func untimed(results []*client.Result) []*client.Result {
	for _, result := range results {
		result.QueueTime, result.DecodeTime = 0, 0
		for i := range result.Targets {
			result.Targets[i].TrackTime = 0
		}
	}
	return results
}

// wantUninterrupted checks results against those of an in-process server that nothing disturbed.
func wantUninterrupted(t *testing.T, got []*client.Result) {
	t.Helper()
	want, _ := playScript(t, servertest.Start(t).Address, client.TrackOptions{Retries: -1}, nil)
	if len(got) != frames || len(want[frames-1].Targets) != 2 {
		t.Fatalf("%d results for %d frames; the last should hold two targets: %+v", len(got), frames, want[frames-1])
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("result %d is %+v, want %+v", i, got[i], want[i])
		}
	}
}

func TestCutLinksChangeNothing(t *testing.T) {
	for name, options := range map[string]client.TrackOptions{
		"replay from the start":    {},
		"checkpoints by size":      {ReplayBytes: 500_000},
		"buffer below one request": {ReplayBytes: 1},
		"checkpoints by time":      {CheckpointEvery: time.Nanosecond, InFlight: 1},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := servertest.NewProxy(t, servertest.Start(t).Address)
			results, reconnections := playScript(t, proxy.Address, options, func(received int) {
				if received%20 == 12 {
					proxy.Cut()
				}
			})
			if reconnections < 3 {
				t.Errorf("%d reconnections", reconnections)
			}
			wantUninterrupted(t, results)
		})
	}
}

func TestStalledLinkIsNoticed(t *testing.T) {
	proxy := servertest.NewProxy(t, servertest.Start(t).Address)
	options := client.TrackOptions{StallTimeout: time.Second, ReplayBytes: 500_000}
	results, reconnections := playScript(t, proxy.Address, options, func(received int) {
		if received == 35 {
			proxy.Stall()
		}
	})
	if reconnections == 0 {
		t.Error("no reconnection")
	}
	wantUninterrupted(t, results)
}

func TestIdleStreamCarriesOn(t *testing.T) {
	running := servertest.Start(t, func(c *server.Config) { c.IdleTimeout = 300 * time.Millisecond })
	results, reconnections := playScript(t, running.Address, client.TrackOptions{}, func(received int) {
		for ; received == 35; time.Sleep(10 * time.Millisecond) {
			if metrics, err := servertest.Metrics(t.Context(), running.Address); err != nil || metrics["eigentrack_streams"] == 0 {
				return
			}
		}
	})
	if reconnections == 0 {
		t.Error("no reconnection")
	}
	wantUninterrupted(t, results)
}

func TestSnapshotResumesElsewhere(t *testing.T) {
	var results []*client.Result
	var snapshot []byte
	for _, part := range [][2]int{{0, 33}, {33, frames}} {
		stream := servertest.Open(t, servertest.Start(t).Client, client.TrackOptions{Resume: snapshot})
		for i := part[0]; i < part[1]; i++ {
			results = append(results, lockstep(t, stream, i))
		}
		var err error
		if snapshot, err = stream.Snapshot(); err != nil {
			t.Fatal(err)
		}
	}
	wantUninterrupted(t, untimed(results))
}

func lockstep(t *testing.T, stream *client.Stream, i int) *client.Result {
	t.Helper()
	if err := sendStep(stream, i); err != nil {
		t.Fatal(err)
	}
	result, err := stream.Recv()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// In lockstep no frame is dropped, so a live stream must come back exactly too.
func TestLiveStreamReplaysWhatItTracked(t *testing.T) {
	proxy := servertest.NewProxy(t, servertest.Start(t).Address)
	stream := servertest.Open(t, servertest.Dial(t, proxy.Address, client.Options{}), client.TrackOptions{Live: true})
	var results []*client.Result
	for i := range frames {
		if i == 50 {
			proxy.Cut()
		}
		results = append(results, lockstep(t, stream, i))
	}
	wantUninterrupted(t, untimed(results))
}

func TestLiveStreamAccountsForEveryFrameAcrossABreak(t *testing.T) {
	const sent = 400
	proxy := servertest.NewProxy(t, servertest.Start(t).Address)
	stream := servertest.Open(t, servertest.Dial(t, proxy.Address, client.Options{}), client.TrackOptions{Live: true})
	results, err := servertest.Play(stream, sent, func(i int) error {
		if time.Sleep(100 * time.Microsecond); i == sent/2 {
			proxy.Cut()
		}
		return stream.Send(video().Frame(i), video().Commands(i, track.DefaultConfig())...)
	}, nil)
	if err != nil || len(results) != sent {
		t.Fatal(len(results), err)
	}
	dropped := 0
	for i, result := range results {
		if result.FrameID != uint64(i) || result.Dropped == (len(result.Targets) == 2) {
			t.Fatalf("result %d is %+v", i, result)
		}
		if result.Dropped {
			dropped++
		}
	}
	if dropped == 0 || results[0].Dropped || results[sent-1].Dropped {
		t.Errorf("%d dropped; first %+v, last %+v", dropped, results[0], results[sent-1])
	}
}

func TestGivesUpWithTheReason(t *testing.T) {
	running := servertest.Start(t)
	var tries atomic.Int32
	stream := servertest.Open(t, running.Client, client.TrackOptions{Retries: 2, OnReconnect: func(error) { tries.Add(1) }})
	lockstep(t, stream, 0)
	running.Server.Close()
	if err := sendStep(stream, 1); err != nil {
		t.Fatal(err)
	}
	_, err := stream.Recv()
	if err == nil || tries.Load() != 2 || !strings.Contains(err.Error(), "gave up after 2 tries") || !strings.Contains(err.Error(), "refused") {
		t.Errorf("after %d tries: %v", tries.Load(), err)
	}
	if _, err := running.Client.Track(t.Context(), client.TrackOptions{}); err == nil || !strings.Contains(err.Error(), running.Address) {
		t.Errorf("opening a stream to no server: %v", err)
	}
}

func TestRecordedSendWaitsForRecvUntilCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := servertest.Start(t).Client.Track(ctx, client.TrackOptions{InFlight: 3})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	for i := range 3 {
		if err := sendStep(stream, i); err != nil {
			t.Fatal(err)
		}
	}
	time.AfterFunc(200*time.Millisecond, cancel)
	if err := sendStep(stream, 3); !errors.Is(err, context.Canceled) {
		t.Errorf("the fourth Send returned %v", err)
	}
}
