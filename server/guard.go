package server

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/eigentrack/eigentrack/internal/wire"
)

// Health checks need no token and must answer on a full server, so they have limits of their own.
const (
	maxHealthCalls        = 64
	maxHealthMessageBytes = 1 << 10
)

// guardedRegistrar registers services with every method behind guard. It turns
// unary methods into the streams that they are on the wire: an interceptor would
// see a unary call only after gRPC had buffered its request, token or no token.
type guardedRegistrar struct{ server *Server }

func (r guardedRegistrar) GetServiceInfo() map[string]grpc.ServiceInfo {
	return r.server.grpc.GetServiceInfo()
}

func (r guardedRegistrar) RegisterService(service *grpc.ServiceDesc, implementation any) {
	guarded := *service
	guarded.Methods, guarded.Streams = nil, slices.Clone(service.Streams)
	for _, method := range service.Methods {
		guarded.Streams = append(guarded.Streams, grpc.StreamDesc{
			StreamName: method.MethodName,
			Handler: func(implementation any, stream grpc.ServerStream) error {
				response, err := method.Handler(implementation, stream.Context(), stream.RecvMsg, nil)
				if err != nil {
					return err
				}
				return stream.SendMsg(response)
			},
		})
	}
	guard := r.server.guard
	if service.ServiceName == grpc_health_v1.Health_ServiceDesc.ServiceName {
		guard = r.server.guardHealth
	}
	for i, method := range guarded.Streams {
		guarded.Streams[i].Handler = func(implementation any, stream grpc.ServerStream) error {
			return guard(stream, func(stream *guardedStream) error {
				stream.oneRequest = !method.ClientStreams
				return method.Handler(implementation, stream)
			})
		}
	}
	r.server.grpc.RegisterService(&guarded, implementation)
}

// guard checks the token before reading anything, then supervises the handler.
func (s *Server) guard(stream grpc.ServerStream, handler func(*guardedStream) error) error {
	ctx, started := stream.Context(), time.Now()
	err := s.authorize(bearerToken(metadata.ValueFromIncomingContext(ctx, wire.AuthorizationKey)))
	if err == nil {
		err = s.supervise(ctx, func(ctx context.Context, c *call) error {
			return handler(&guardedStream{ServerStream: stream, ctx: ctx, call: c, limit: s.config.Limits.MessageBytes})
		})
	}
	method, _ := grpc.Method(ctx)
	return s.finish(ctx, method, started, err)
}

// guardHealth runs a health check. One that sends no request is cut off, and a
// watch ends shortly after it has been told of a shutdown.
func (s *Server) guardHealth(stream grpc.ServerStream, handler func(*guardedStream) error) error {
	if err := s.healthCalls.enter(); err != nil {
		return err
	}
	defer s.healthCalls.leave()
	c := &call{server: s, hold: s.memory.hold(), started: time.Now()}
	defer c.hold.release()
	done := make(chan error, 1)
	go func() {
		done <- handler(&guardedStream{ServerStream: stream, ctx: stream.Context(), call: c, limit: maxHealthMessageBytes})
	}()
	for c.idleFor() < handshakeTimeout {
		draining := s.draining.Err() != nil
		select {
		case err := <-done:
			return wire.Status(err)
		case <-time.After(250 * time.Millisecond):
		}
		if draining {
			return errShuttingDown
		}
	}
	return s.idleError()
}

// guardedStream is the stream that handlers see. Its reads are within the
// message and memory limits, and its waits count toward the idle timeout.
type guardedStream struct {
	grpc.ServerStream
	ctx        context.Context
	call       *call
	limit      int64 // bytes in a message
	oneRequest bool
	held       int // bytes reserved for the last message that RecvMsg returned
}

func (g *guardedStream) Context() context.Context { return g.ctx }

func (g *guardedStream) SendMsg(m any) error {
	return g.call.awaitClient(func() error { return g.ServerStream.SendMsg(m) })
}

func (g *guardedStream) RecvMsg(m any) error {
	g.call.hold.shrink(g.held)
	g.held = 0
	var data *message
	err := g.call.awaitClient(func() (err error) {
		data, err = g.next()
		return err
	})
	if errors.Is(err, io.EOF) && g.oneRequest {
		return wire.Invalid("request", "missing", "one message")
	} else if err != nil {
		return err
	}
	defer data.free()
	request := m.(proto.Message)
	if err := data.reserveDecoded(request, len(data.bytes())); err != nil {
		return err
	}
	g.held, data.reserved = data.reserved, 0
	return malformed(proto.Unmarshal(data.bytes(), request))
}
