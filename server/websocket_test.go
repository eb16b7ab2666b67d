package server_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server"
)

// webSocket opens the page's stream and sends its first message.
func webSocket(t *testing.T, address, greeting string) *websocket.Conn {
	t.Helper()
	socket, _, err := websocket.Dial(t.Context(), "ws://"+address+"/track", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	if err := socket.Write(t.Context(), websocket.MessageText, []byte(greeting)); err != nil {
		t.Fatal(err)
	}
	return socket
}

// askSocket sends a request, and returns its result or the reason that the stream ended.
func askSocket(t *testing.T, socket *websocket.Conn, request *pb.TrackRequest) (result *pb.Result, reason string) {
	t.Helper()
	data, err := proto.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	_ = socket.Write(t.Context(), websocket.MessageBinary, data) // a refusal may come first; it is read below
	_, text, err := socket.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var ending struct{ Error struct{ Reason string } }
	if json.Unmarshal(text, &ending) == nil && ending.Error.Reason != "" {
		return nil, ending.Error.Reason
	}
	var response pb.TrackResponse
	if err := protojson.Unmarshal(text, &response); err != nil {
		t.Fatal(err)
	}
	return response.GetResult(), ""
}

func TestWebSocketGivesTheSamePosesAsGRPC(t *testing.T) {
	running := servertest.Start(t)
	video := servertest.NewVideo(synth.Demo(320, 240, 8))
	socket, stream := webSocket(t, running.Address, "{}"), servertest.Open(t, running.Client, client.TrackOptions{})
	for i := range video.Frames {
		commands := video.Commands(i, track.DefaultConfig())
		want := servertest.Step(t, stream, video.Frame(i), commands...).Targets[0].Estimate
		result, reason := askSocket(t, socket, &pb.TrackRequest{Frame: &pb.Frame{Image: wire.RawProto(video.Frame(i).Raw)}, Commands: commands})
		if reason != "" || wire.Estimate(result.Estimates[0]) != want {
			t.Fatalf("frame %d: got %v %s, want %v", i, result, reason, want)
		}
	}
}

func TestWebSocketHasTheTokenAndLimitsOfGRPC(t *testing.T) {
	address := servertest.Start(t, func(c *server.Config) {
		c.Token, c.Limits.Streams, c.Limits.MessageBytes = "secret", 1, 1<<20
	}).Address
	small := &pb.TrackRequest{Commands: []client.Command{client.Remove(7)}}
	held := webSocket(t, address, `{"token": "secret"}`)
	if result, reason := askSocket(t, held, small); len(result.GetCommandErrors()) != 1 {
		t.Fatalf("with the token: %v %s", result, reason)
	}
	for greeting, want := range map[string]string{
		`{}`:                  "REASON_UNAUTHENTICATED",
		`{"token": "wrong"}`:  "REASON_UNAUTHENTICATED",
		`secret`:              "REASON_INVALID_ARGUMENT",
		`{"token": "secret"}`: "REASON_OVERLOADED",
	} {
		if _, reason := askSocket(t, webSocket(t, address, greeting), small); reason != want {
			t.Errorf("%s: got %q, want %s", greeting, reason, want)
		}
	}
	large := &pb.TrackRequest{Frame: &pb.Frame{Image: &pb.Image{Data: make([]byte, 1<<20)}}}
	if _, reason := askSocket(t, held, large); reason != "REASON_LIMIT_EXCEEDED" {
		t.Errorf("a message over the limit: %q", reason)
	}
}

func TestPageChecksHostAndOrigin(t *testing.T) {
	open, guarded := servertest.Start(t).Address, servertest.Start(t, func(c *server.Config) { c.Token = "secret" }).Address
	transport := new(http.Transport)
	defer transport.CloseIdleConnections()
	for _, c := range []struct {
		address, path, host, origin string
		want                        int
	}{
		{open, "/", "localhost:7447", "", http.StatusOK},
		{open, "/demo/3", "[::1]:7447", "", http.StatusOK},
		{open, "/demo/240", open, "", http.StatusNotFound},
		{open, "/", "rebound.example", "", http.StatusForbidden},
		{open, "/track", open, "http://" + open, http.StatusSwitchingProtocols},
		{open, "/track", open, "http://other.example", http.StatusForbidden},
		{open, "/track", open, "null", http.StatusForbidden},
		{open, "/track", "rebound.example", "http://rebound.example", http.StatusForbidden},
		{guarded, "/track", "named.example", "https://named.example", http.StatusSwitchingProtocols},
		{guarded, "/track", "named.example", "https://other.example", http.StatusForbidden},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+c.address+c.path, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = c.host // only a header: the connection is to the test's own server
		if c.origin != "" {
			request.Header = http.Header{
				"Origin": {c.origin}, "Connection": {"Upgrade"}, "Upgrade": {"websocket"},
				"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
			}
		}
		response, err := transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if response.StatusCode != c.want {
			t.Errorf("%+v: status %d", c, response.StatusCode)
		}
	}
}
