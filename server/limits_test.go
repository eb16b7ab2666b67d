package server_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"net"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server"
)

const reserved = "eigentrack_memory_reserved_bytes"

// awaitMetric waits until a sample has the wanted value.
func awaitMetric(t *testing.T, running *servertest.Running, name string, want float64) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		got, ok := must(servertest.Metrics(t.Context(), running.Address))[name]
		if ok && got == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is %v, want %v", name, got, want)
		}
	}
}

// liveHeap collects twice, which empties every sync.Pool.
func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestTargetLimitsStateGivenAndAllowed(t *testing.T) {
	running := servertest.Start(t, func(c *server.Config) {
		c.Limits.Targets, c.Limits.Points, c.Limits.Particles, c.Limits.PatchSize, c.Limits.BankFilters = 1, 2, 999, 32, 256
	})
	v, stream := owl(), servertest.Open(t, running.Client, client.TrackOptions{})
	add := func(change func(*track.Config), points ...geom.Point) []client.Command {
		config := track.DefaultConfig()
		change(&config)
		return []client.Command{client.Add(0, v.Region(), config, points...)}
	}
	unchanged := func(*track.Config) {}
	for _, c := range []struct {
		commands              []client.Command
		field, given, allowed string
	}{
		{add(func(c *track.Config) { c.Particles = 1000 }), "particles", "1000", "at most 999"},
		{add(func(c *track.Config) { c.PatchSize = 48 }), "patch_size", "48", "at most 32"},
		{add(func(c *track.Config) { c.Bank = filterbank.Spec{Scales: 17} }), "bank filters", "272", "at most 256"},
		{add(unchanged, make([]geom.Point, 3)...), "points", "3", "at most 2"},
		{append(add(unchanged), client.Add(1, v.Region(), track.DefaultConfig())), "targets", "2", "at most 1"},
	} {
		result := servertest.Step(t, stream, v.Frame(0), c.commands...)
		if got := wantError(t, errors.Join(result.Refused...), pb.Reason_REASON_LIMIT_EXCEEDED, c.field); got.Given != c.given || got.Allowed != c.allowed {
			t.Errorf("got %#v, want %s and %s", got, c.given, c.allowed)
		}
	}
}

func TestStreamLimitSparesHealthChecks(t *testing.T) {
	running := servertest.Start(t, func(c *server.Config) { c.Limits.Streams = 1 })
	first := servertest.Open(t, running.Client, client.TrackOptions{})
	_, err := running.Client.Track(t.Context(), client.TrackOptions{})
	wantError(t, err, pb.Reason_REASON_OVERLOADED, "streams")
	if _, err := grpc_health_v1.NewHealthClient(running.Client.Conn()).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}); err != nil {
		t.Error(err)
	}
	first.Close()
	awaitMetric(t, running, "eigentrack_streams", 0)
	servertest.Open(t, running.Client, client.TrackOptions{})
}

func TestMessageLimits(t *testing.T) {
	running := servertest.Start(t, func(c *server.Config) { c.Limits.MessageBytes, c.Limits.Targets = 1<<20, 2 })
	for field, request := range map[string]*pb.TrackRequest{
		"message bytes":         {Frame: &pb.Frame{Image: &pb.Image{Data: make([]byte, 1<<20)}}},
		"decoded message bytes": {Commands: slices.Repeat([]client.Command{{}}, 100_000)},
		"commands":              {Commands: slices.Repeat([]client.Command{{}}, 11)},
	} {
		_, err := exchange(rawStream(t, running.Client), request)
		wantError(t, err, pb.Reason_REASON_LIMIT_EXCEEDED, field)
	}
	awaitMetric(t, running, reserved, 0)
}

// slowConn stops writing once it has passed on a number of bytes, like a link that has gone quiet.
type slowConn struct {
	net.Conn
	left int
	done <-chan struct{}
}

func (c *slowConn) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		<-c.done
	}
	return c.Conn.Write(p)
}

func TestMemoryLimitCountsMessagesStillArriving(t *testing.T) {
	const size = 20 << 20
	running := servertest.Start(t, func(c *server.Config) { c.Limits.MemoryBytes = 32 << 20 })
	slow := servertest.Dial(t, running.Address, client.Options{Dialer: func(ctx context.Context, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		return &slowConn{conn, 1 << 20, t.Context().Done()}, err
	}})
	large := &pb.TrackRequest{Resume: &pb.SnapshotChunk{Data: make([]byte, size-10)}} // 10 bytes of tags and lengths
	if err := rawStream(t, slow).Send(large); err != nil {
		t.Fatal(err)
	}
	awaitMetric(t, running, reserved, wire.StreamWindow+size)
	_, err := exchange(rawStream(t, running.Client), large)
	wantError(t, err, pb.Reason_REASON_OVERLOADED, "memory bytes")
	if responses, err := exchange(rawStream(t, running.Client), request(0)); err != nil || len(responses) != 1 {
		t.Errorf("a small stream beside it: %v, %v", responses, err)
	}
}

func TestSmallFilesThatClaimHugeImagesAreRefusedWithoutAllocating(t *testing.T) {
	claim := func(side uint16) [][]byte {
		var pngFile, jpegFile bytes.Buffer
		tiny := image.NewRGBA(image.Rect(0, 0, 8, 8))
		if err := errors.Join(png.Encode(&pngFile, tiny), jpeg.Encode(&jpegFile, tiny, nil)); err != nil {
			t.Fatal(err)
		}
		p, j := pngFile.Bytes(), jpegFile.Bytes()
		binary.BigEndian.PutUint64(p[16:], uint64(side)<<32|uint64(side))
		binary.BigEndian.PutUint32(p[29:], crc32.ChecksumIEEE(p[12:29]))
		binary.BigEndian.PutUint32(j[bytes.Index(j, []byte{0xff, 0xc0})+5:], uint32(side)<<16|uint32(side))
		return [][]byte{p, j}
	}
	running := servertest.Start(t, func(c *server.Config) { c.Limits.MemoryBytes = 64 << 20 })
	stream := servertest.Open(t, running.Client, client.TrackOptions{})
	for side, reason := range map[uint16]pb.Reason{60_000: pb.Reason_REASON_IMAGE_TOO_LARGE, 8000: pb.Reason_REASON_LIMIT_EXCEEDED} {
		for _, file := range claim(side) {
			started := time.Now()
			bytes := allocatedBy(func() { wantError(t, servertest.Step(t, stream, client.Frame{Encoded: file}).Err, reason, "") })
			if t.Logf("%d px a side: refused in %v with %d bytes allocated", side, time.Since(started), bytes); bytes > 4<<20 {
				t.Fail()
			}
		}
	}
}

func TestClientThatNeverReadsIsHeldBackThenCutOff(t *testing.T) {
	for _, mode := range []pb.Mode{pb.Mode_MODE_RECORDED, pb.Mode_MODE_LIVE} {
		running := servertest.Start(t, func(c *server.Config) { c.IdleTimeout = time.Second })
		before, deaf := liveHeap(), rawStream(t, running.Client)
		blocked := make(chan struct{})
		go func() {
			defer close(blocked)
			for i := range 20_000 { // 1.5 GB, if the server took it all
				r := request(i)
				if r.Mode, r.Snapshot = mode, true; deaf.Send(r) != nil {
					return
				}
			}
			t.Errorf("%v: the server never pushed back", mode)
		}()
		// Another stream on the very same connection is not held up.
		other := servertest.Open(t, running.Client, client.TrackOptions{})
		results := must(servertest.Play(other, 40, func(i int) error { return other.Send(owl().Frame(i), request(i).Commands...) }, nil))
		other.Close()
		if grown := liveHeap() - before; len(results) != 40 || grown > 32<<20 {
			t.Errorf("%v: %d results beside it, and the heap grew by %d bytes", mode, len(results), grown)
		}
		awaitMetric(t, running, "eigentrack_streams", 0)
		awaitMetric(t, running, reserved, 0)
		_, err := drain(deaf)
		wantError(t, err, pb.Reason_REASON_IDLE, "")
		<-blocked
	}
}

func TestAbortedStreamsLeaveNothingBehind(t *testing.T) {
	running := servertest.Start(t)
	stub := pb.NewTrackerServiceClient(running.Client.Conn())
	abort := func(count int) (goroutines int, heap int64) {
		for i := range count {
			ctx, cancel := context.WithCancel(t.Context())
			stream := must(stub.Track(ctx))
			for j := range i % 4 { // at once, with frames in flight, or after a result
				if err := stream.Send(request(j)); err != nil {
					t.Fatal(err)
				}
			}
			if i%4 == 3 {
				must(stream.Recv())
			} else {
				must(stream.Header())
			}
			cancel()
		}
		for _, name := range []string{"eigentrack_streams", reserved, `eigentrack_targets{state="tracking"}`} {
			awaitMetric(t, running, name, 0)
		}
		return runtime.NumGoroutine(), liveHeap()
	}
	goroutines, heap := abort(20)
	_, heapAfter := abort(1000)
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	t.Logf("goroutines: %d, then %d; heap: %d bytes, then %d", goroutines, runtime.NumGoroutine(), heap, heapAfter)
	if runtime.NumGoroutine() > goroutines || heapAfter > heap+512<<10 {
		t.Fail()
	}
}

// gRPC's default policy hangs up at the fourth ping that comes within five minutes of the last.
func TestFrequentPingsAreWelcome(t *testing.T) {
	t.Parallel()
	conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", servertest.Start(t).Address))
	defer conn.Close()
	must(conn.Write([]byte(http2.ClientPreface)))
	framer := http2.NewFramer(conn, conn)
	err := framer.WriteSettings()
	for i := 0; i < 5 && err == nil; i++ {
		if i > 0 {
			time.Sleep(1200 * time.Millisecond)
		}
		for err = framer.WritePing(false, [8]byte{}); err == nil; {
			var received http2.Frame
			if received, err = framer.ReadFrame(); err != nil || received.Header().Type == http2.FramePing {
				break
			} else if received.Header().Type == http2.FrameGoAway {
				t.Fatalf("the server hung up after %d pings", i)
			}
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestMetricsCountFramesStagesAndTargets(t *testing.T) {
	running := servertest.Start(t)
	stream := servertest.Open(t, running.Client, client.TrackOptions{})
	for i := range 3 {
		servertest.Step(t, stream, flock().Frame(i), flock().Commands(i, track.DefaultConfig())...)
	}
	servertest.Step(t, stream, client.Frame{Encoded: []byte("no")})
	got := must(servertest.Metrics(t.Context(), running.Address))
	for name, want := range map[string]float64{
		`eigentrack_frames_total{outcome="tracked"}`:    3,
		`eigentrack_frames_total{outcome="error"}`:      1,
		`eigentrack_stage_seconds_count{stage="total"}`: 3,
		`eigentrack_stage_seconds_count{stage="track"}`: 12,
		`eigentrack_targets{state="tracking"}`:          4,
		`eigentrack_streams`:                            1,
	} {
		if got[name] != want {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
	stream.Close()
	awaitMetric(t, running, `eigentrack_targets{state="tracking"}`, 0)
}
