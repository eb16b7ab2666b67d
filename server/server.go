// Package server serves the eigentrack API: gRPC, the web page and metrics, on one port.
package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/test/bufconn"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// Server is an eigentrack server. It must be ended with Shutdown or Close.
type Server struct {
	config  Config
	log     *slog.Logger
	cpu     *scheduler
	memory  *memory
	metrics *metrics

	calls, healthCalls *admission

	grpc   *grpc.Server
	health *health.Server
	http   *http.Server
	local  *bufconn.Listener

	draining, closed context.Context // done from Shutdown on, and from Close on
	drain, close     context.CancelFunc
	background       sync.WaitGroup
}

// New returns a server that DialLocal reaches at once, and others once Serve is called.
func New(config Config) (*Server, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	s := &Server{
		config:      config,
		log:         config.Logger,
		cpu:         newScheduler(config.Workers, config.SetThreads),
		memory:      &memory{limit: config.Limits.MemoryBytes},
		calls:       newAdmission(config.Limits.Streams),
		healthCalls: newAdmission(maxHealthCalls),
		health:      health.NewServer(),
		local:       bufconn.Listen(wire.SocketBuffer),
	}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	s.closed, s.close = context.WithCancel(context.Background())
	s.draining, s.drain = context.WithCancel(s.closed)
	s.metrics = newMetrics(s)
	s.grpc = grpc.NewServer(
		grpc.ForceServerCodecV2(wire.Codec{}),
		grpc.StaticStreamWindowSize(wire.StreamWindow),
		grpc.StaticConnWindowSize(wire.ConnectionWindow),
		grpc.ReadBufferSize(readBufferBytes),
		grpc.MaxRecvMsgSize(int(config.Limits.MessageBytes)),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		// Above the stream limit, so that a call too many is refused rather than left waiting.
		grpc.MaxConcurrentStreams(uint32(config.Limits.Streams+maxHealthCalls)),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 30 * time.Second, Timeout: 20 * time.Second}),
	)
	s.register(guardedRegistrar{s})
	for name := range s.grpc.GetServiceInfo() {
		s.health.SetServingStatus(name, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	s.http = s.newHTTPServer()
	s.background.Go(func() { _ = s.grpc.Serve(s.local) }) // fails only when stopped
	return s, nil
}

// register adds the services. Each gets the token check, limits and recovery of guard.
func (s *Server) register(registrar reflection.GRPCServer) {
	pb.RegisterTrackerServiceServer(registrar, trackerService{server: s})
	pb.RegisterMatcherServiceServer(registrar, matcherService{server: s})
	grpc_health_v1.RegisterHealthServer(registrar, s.health)
	reflection.Register(registrar)
}

// DialLocal opens an in-memory gRPC connection, without TLS.
func (s *Server) DialLocal(ctx context.Context, _ string) (net.Conn, error) {
	return s.local.DialContext(ctx)
}

// Shutdown turns the server unhealthy, refuses new calls, ends each tracking
// stream with its snapshot, lets other calls finish, and closes the server. It
// returns within the grace time.
func (s *Server) Shutdown() {
	s.log.Info("shutting down", "grace", s.config.Grace)
	s.health.Shutdown()
	s.drain()
	deadline := time.AfterFunc(s.config.Grace, s.stop)
	defer deadline.Stop()
	s.calls.awaitEmpty(s.closed)
	s.grpc.GracefulStop() // waits until clients have taken what was sent
	s.Close()
}

// Close cuts every connection at once.
func (s *Server) Close() {
	s.stop()
	s.background.Wait()
}

func (s *Server) stop() {
	s.close()
	s.grpc.Stop()
	_ = s.http.Close() // reports only listeners that were closed already
}
