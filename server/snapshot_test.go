package server_test

import (
	"bytes"
	"encoding/binary"
	"net/http"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server"
)

func snapshotIn(responses []*pb.TrackResponse) (snapshot []byte) {
	for _, response := range responses {
		snapshot = append(snapshot, response.GetSnapshot().GetData()...)
	}
	return snapshot
}

func resuming(snapshot []byte, then ...*pb.TrackRequest) (requests []*pb.TrackRequest) {
	for chunk := range wire.SnapshotChunks(snapshot) {
		requests = append(requests, &pb.TrackRequest{Resume: chunk})
	}
	return append(requests, then...)
}

// wantCarriesOn checks that a snapshot taken after frame 0 of the owl clip gives frame 1 its usual pose.
func wantCarriesOn(t *testing.T, snapshot []byte) {
	t.Helper()
	c := servertest.Start(t).Client
	got := must(exchange(rawStream(t, c), resuming(snapshot, request(1))...))[0].GetResult().Estimates
	want := must(exchange(rawStream(t, c), request(0), request(1)))[1].GetResult().Estimates
	if len(got) != 1 || !slices.Equal(got[0].Affine, want[0].Affine) {
		t.Errorf("after resuming: %v, want %v", got, want)
	}
}

func TestLargeSnapshotFitsAPlainStub(t *testing.T) {
	conn := must(grpc.NewClient(servertest.Start(t).Address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	stub, first := pb.NewTrackerServiceClient(conn), request(0)
	const targets = 60
	for id := uint32(1); id < targets; id++ {
		first.Commands = append(first.Commands, client.Add(id, owl().Region(), track.DefaultConfig()))
	}
	first.Snapshot = true
	snapshot := snapshotIn(must(exchange(must(stub.Track(t.Context())), first)))
	if len(snapshot) <= 4<<20 {
		t.Fatalf("the snapshot has only %d bytes; add targets", len(snapshot))
	}
	if got := must(exchange(must(stub.Track(t.Context())), resuming(snapshot, request(1))...)); len(got[0].GetResult().Estimates) != targets {
		t.Errorf("after resuming: %v", got)
	}
}

func TestUnusableSnapshotsAreRefused(t *testing.T) {
	c := servertest.Start(t).Client
	good := snapshotIn(must(exchange(rawStream(t, c), request(0), &pb.TrackRequest{Snapshot: true})))
	wantCarriesOn(t, good)
	var stored wire.StoredTarget
	if err := wire.DecodeSnapshot(good, func(s wire.StoredTarget) error { stored = s; return nil }); err != nil {
		t.Fatal(err)
	}
	flipped, later, cut := bytes.Clone(good), bytes.Clone(good), stored
	flipped[len(good)/2] ^= 1
	binary.LittleEndian.PutUint32(later[8:], 2)
	cut.Tracker = cut.Tracker[:len(cut.Tracker)/2]
	half := &pb.TrackRequest{Resume: &pb.SnapshotChunk{Data: good}}

	const bad = pb.Reason_REASON_BAD_SNAPSHOT
	for name, test := range map[string]struct {
		requests []*pb.TrackRequest
		reason   pb.Reason
	}{
		"empty":             {[]*pb.TrackRequest{{Resume: &pb.SnapshotChunk{Last: true}}}, bad},
		"one bit flipped":   {resuming(flipped), bad},
		"truncated":         {resuming(good[:len(good)-9]), bad},
		"later version":     {resuming(later), bad},
		"damaged tracker":   {resuming(*wire.EncodeSnapshot([]wire.StoredTarget{cut})), bad},
		"no last piece":     {[]*pb.TrackRequest{half}, bad},
		"frame before last": {[]*pb.TrackRequest{half, request(1)}, bad},
		"repeated id":       {resuming(*wire.EncodeSnapshot([]wire.StoredTarget{stored, stored})), pb.Reason_REASON_ALREADY_EXISTS},
		"after a frame":     {append([]*pb.TrackRequest{request(0)}, resuming(good)...), pb.Reason_REASON_INVALID_ARGUMENT},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := exchange(rawStream(t, c), test.requests...)
			wantError(t, err, test.reason, "")
		})
	}
	strict := servertest.Start(t, func(c *server.Config) { c.Limits.Particles = 1 })
	_, err := exchange(rawStream(t, strict.Client), resuming(good)...)
	wantError(t, err, pb.Reason_REASON_LIMIT_EXCEEDED, "particles")
}

// tracking returns a stream that has had the result of frame 0.
func tracking(t *testing.T, c *client.Client) pb.TrackerService_TrackClient {
	t.Helper()
	stream := rawStream(t, c)
	if err := stream.Send(request(0)); err != nil {
		t.Fatal(err)
	}
	must(stream.Recv())
	return stream
}

func TestIdleStreamEndsWithItsSnapshot(t *testing.T) {
	running := servertest.Start(t, func(c *server.Config) { c.IdleTimeout = time.Second })
	responses, err := drain(tracking(t, running.Client))
	wantError(t, err, pb.Reason_REASON_IDLE, "")
	wantCarriesOn(t, snapshotIn(responses))
}

func TestShutdownTurnsUnhealthyAndHandsOverWithinTheGraceTime(t *testing.T) {
	noLeaks(t)
	running := servertest.Start(t, func(c *server.Config) { c.Grace = 2 * time.Second })
	stream, fresh := tracking(t, running.Client), rawStream(t, running.Client)
	must(fresh.Header())
	watch := must(grpc_health_v1.NewHealthClient(running.Client.Conn()).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{}))
	if got := must(watch.Recv()).Status; got != grpc_health_v1.HealthCheckResponse_SERVING || httpStatus(t, running, "/healthz", "") != http.StatusOK {
		t.Fatalf("before shutdown: %v", got)
	}
	// This client never takes its snapshot, which is too large for the transport to hold.
	crowd, deaf := request(0), rawStream(t, running.Client)
	for id := range uint32(60) {
		crowd.Commands = append(crowd.Commands, client.Add(id+1, owl().Region(), track.DefaultConfig()))
	}
	if err := deaf.Send(crowd); err != nil {
		t.Fatal(err)
	}
	must(deaf.Recv())

	stopped := make(chan struct{})
	go func() {
		running.Server.Shutdown()
		close(stopped)
	}()
	responses, err := drain(stream)
	wantError(t, err, pb.Reason_REASON_SHUTTING_DOWN, "")
	if got := must(watch.Recv()).Status; got != grpc_health_v1.HealthCheckResponse_NOT_SERVING || httpStatus(t, running, "/healthz", "") != http.StatusServiceUnavailable {
		t.Errorf("during shutdown: %v", got)
	}
	_, err = running.Client.Track(t.Context(), client.TrackOptions{})
	wantError(t, err, pb.Reason_REASON_SHUTTING_DOWN, "")
	if empty, err := drain(fresh); len(empty) != 0 || err == nil {
		t.Errorf("a stream without results got %v, %v", empty, err)
	}
	<-stopped
	wantCarriesOn(t, snapshotIn(responses))
}
