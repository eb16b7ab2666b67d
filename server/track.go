package server

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

type trackerService struct {
	pb.UnimplementedTrackerServiceServer
	server *Server
}

// Track implements the RPC.
func (t trackerService) Track(stream pb.TrackerService_TrackServer) error {
	guarded := stream.(*grpc.GenericServerStream[pb.TrackRequest, pb.TrackResponse]).ServerStream.(*guardedStream)
	// Early headers tell a client that it is admitted before it sends a frame.
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	return t.server.track(stream.Context(), guarded.call, guarded.next, stream.Send)
}

// TrackConn carries the Track stream over something other than gRPC.
type TrackConn interface {
	// NextMessage returns the bytes of the next TrackRequest, or io.EOF once the client has sent its last.
	NextMessage() (io.Reader, error)
	// Send writes one response.
	Send(*pb.TrackResponse) error
}

// ServeTrack runs one Track stream under the same limits as gRPC. The caller
// checks the token first, and afterwards unblocks conn by closing it.
func (s *Server) ServeTrack(ctx context.Context, conn TrackConn) error {
	started := time.Now()
	err := s.supervise(ctx, func(ctx context.Context, c *call) error {
		next := func() (*message, error) {
			reader, err := conn.NextMessage()
			if err != nil {
				return nil, err
			}
			return c.readMessage(reader)
		}
		return s.track(ctx, c, next, func(response *pb.TrackResponse) error {
			return c.awaitClient(func() error { return conn.Send(response) })
		})
	})
	return s.finish(ctx, "websocket", started, err)
}

// track answers a stream's requests until it ends.
func (s *Server) track(ctx context.Context, c *call, next func() (*message, error), send func(*pb.TrackResponse) error) error {
	requests := newInbox()
	go func() {
		requests.put(&request{end: recovering(func() error { return receive(ctx, next, requests) })})
	}()
	session := &session{server: s, hold: c.hold, send: send}
	defer session.close()
	idle := time.NewTimer(s.config.IdleTimeout)
	defer idle.Stop()

	for s.draining.Err() == nil {
		r := requests.take()
		switch {
		case r == nil:
			idle.Reset(s.config.IdleTimeout)
			select {
			case <-requests.arrived:
			case <-s.draining.Done():
			case <-idle.C:
				return session.handOver(s.idleError())
			case <-ctx.Done():
				return ctx.Err()
			}
		case errors.Is(r.end, io.EOF):
			return session.checkResumed()
		case r.end != nil:
			return r.end
		default:
			if err := session.handle(ctx, r); err != nil {
				return err
			}
		}
	}
	return session.handOver(errShuttingDown)
}

// receive decodes requests into the inbox, and returns why it stopped.
func receive(ctx context.Context, next func() (*message, error), requests *inbox) error {
	live := false
	for {
		if err := requests.awaitRoom(ctx); err != nil {
			return err
		}
		m, err := next()
		if err != nil {
			return err
		}
		// The second helping of bytes covers the frame's pyramid, or a copy of what is not pixels.
		if err := m.reserveDecoded((*pb.TrackRequest)(nil), len(m.bytes())); err != nil {
			return err
		}
		decoded, err := wire.DecodeTrackRequest(m.bytes())
		if err != nil {
			return malformed(err)
		}
		switch decoded.Mode {
		case pb.Mode_MODE_UNSPECIFIED:
		case pb.Mode_MODE_LIVE, pb.Mode_MODE_RECORDED:
			live = decoded.Mode == pb.Mode_MODE_LIVE
		default:
			return wire.Invalid("mode", decoded.Mode, "MODE_RECORDED or MODE_LIVE")
		}
		requests.put(&request{
			TrackRequest: decoded, message: m, arrived: time.Now(),
			droppable: live && decoded.Frame != nil && len(decoded.Commands) == 0 && decoded.Resume == nil,
		})
	}
}
