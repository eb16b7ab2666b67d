package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
	"github.com/eigentrack/eigentrack/server/page"
)

// farewellTimeout is how long a browser has to take its stream's last message.
const farewellTimeout = time.Second

// webHandler serves the page and its WebSocket.
func (s *Server) webHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", page.Handler())
	mux.HandleFunc("GET /track", s.serveWebSocket)
	if s.config.Token != "" {
		return mux // any name will do: a site that borrows this address still lacks the token
	}
	return page.DirectOnly(mux)
}

// serveWebSocket carries one Track stream. The client sends {"token": "…"} as
// text, then binary TrackRequests. The server sends TrackResponses as JSON, and
// {"error": Error} before it ends a stream.
func (s *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil) // refuses an Origin that differs from the Host
	if err != nil {
		s.log.Debug("WebSocket refused", "peer", r.RemoteAddr, "error", err)
		return
	}
	defer socket.CloseNow()
	// Closing the HTTP server does not reach a connection that it has given up.
	ctx, cancel := context.WithCancel(s.closed)
	defer cancel()

	conn := socketConn{ctx, socket}
	if err = s.greet(conn); err == nil {
		socket.SetReadLimit(-1) // ServeTrack applies the message limit, and names it
		err = s.ServeTrack(ctx, conn)
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	defer time.AfterFunc(farewellTimeout, cancel).Stop()
	if detail, err := socketJSON.Marshal(wire.ErrorProto(wire.FromStatus(err))); err == nil {
		_ = socket.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"error":%s}`, detail))
		_ = socket.Close(websocket.StatusNormalClosure, "") // nothing more can be told to a browser that has gone
	}
}

// greet checks the token in the first message. A browser cannot set a header on
// a WebSocket, and a token in the URL would reach proxies' logs.
func (s *Server) greet(conn socketConn) error {
	ctx, cancel := context.WithTimeout(conn.ctx, handshakeTimeout)
	defer cancel()
	conn.socket.SetReadLimit(maxHeaderBytes)
	_, text, err := conn.socket.Read(ctx)
	if err != nil {
		return err
	}
	var greeting struct{ Token string }
	if err := json.Unmarshal(text, &greeting); err != nil {
		return wire.Errorf(pb.Reason_REASON_INVALID_ARGUMENT, `the first message must be {"token": "TOKEN"}, or {} if the server has no token`)
	}
	return s.authorize(greeting.Token)
}

// socketJSON spells out zeros, so that target 0 and an empty list need no special case.
var socketJSON = protojson.MarshalOptions{EmitDefaultValues: true}

// socketConn is a TrackConn over a WebSocket.
type socketConn struct {
	ctx    context.Context
	socket *websocket.Conn
}

func (c socketConn) NextMessage() (io.Reader, error) {
	kind, reader, err := c.socket.Reader(c.ctx)
	if err != nil {
		return nil, context.Canceled // as when a gRPC client hangs up
	}
	if kind != websocket.MessageBinary {
		return nil, wire.Errorf(pb.Reason_REASON_INVALID_ARGUMENT, "got a text message; send each TrackRequest as binary protobuf")
	}
	return reader, nil
}

func (c socketConn) Send(response *pb.TrackResponse) error {
	text, err := socketJSON.Marshal(response)
	if err != nil {
		return err
	}
	if c.socket.Write(c.ctx, websocket.MessageText, text) != nil {
		return context.Canceled
	}
	return nil
}
