package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	handshakeTimeout = 10 * time.Second
	maxHeaderBytes   = 32 << 10
	// readBufferBytes is kept by each connection, outside the memory limit.
	readBufferBytes = 64 << 10
	// spareConnections are allowed beyond two a stream, for browsers, probes and idle clients.
	spareConnections = 1024
	// http2Preface starts every HTTP/2 connection (RFC 9113 §3.4), and no HTTP/1 request.
	http2Preface = "PRI "
)

// Serve answers gRPC and HTTP/1.1 on listener until the server is closed, then
// returns nil. Beyond loopback it insists on a token, and on TLS unless
// Config.Plaintext is set. It closes the listener.
func (s *Server) Serve(listener net.Listener) error {
	closeListener := func() { _ = listener.Close() }
	defer closeListener()
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		if s.config.Token == "" || s.config.TLS == nil && !s.config.Plaintext {
			return fmt.Errorf("%s is reachable from other machines, so it needs a token and TLS", address)
		}
	}
	defer context.AfterFunc(s.closed, closeListener)()

	var tlsConfig *tls.Config
	if s.config.TLS != nil {
		// Browsers offer both protocols and get the first, which WebSocket needs. gRPC offers only h2.
		tlsConfig = s.config.TLS.Clone()
		tlsConfig.NextProtos = []string{"http/1.1", "h2"}
	}
	forGRPC, forHTTP := newHandoff(listener.Addr()), newHandoff(listener.Addr())
	var group sync.WaitGroup
	defer group.Wait()
	defer forHTTP.close()
	defer forGRPC.close()
	group.Go(func() { _ = s.grpc.Serve(forGRPC) }) // both fail only when stopped
	group.Go(func() { _ = s.http.Serve(forHTTP) })

	limited := netutil.LimitListener(listener, 2*s.config.Limits.Streams+spareConnections)
	for {
		conn, err := limited.Accept()
		switch {
		case err == nil:
			group.Go(func() { s.route(conn, tlsConfig, forGRPC, forHTTP) })
		case s.closed.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // out of file descriptors, say, which passes
			s.log.Warn("cannot accept a connection", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// route hands a new connection to the server for its protocol. gRPC keeps its
// own HTTP/2 transport, which net/http's would slow down.
func (s *Server) route(raw net.Conn, tlsConfig *tls.Config, forGRPC, forHTTP *handoff) {
	ctx, cancel := context.WithTimeout(s.closed, handshakeTimeout)
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { _ = raw.Close() })
	conn, http2, err := identify(raw, tlsConfig)
	switch {
	case err != nil || !keepOpen():
		s.log.Debug("handshake failed", "peer", raw.RemoteAddr().String(), "error", err)
	case http2:
		forGRPC.give(conn)
	default:
		forHTTP.give(conn)
	}
}

func identify(raw net.Conn, tlsConfig *tls.Config) (conn net.Conn, http2 bool, err error) {
	if tlsConfig != nil {
		secure := tls.Server(raw, tlsConfig)
		err := secure.HandshakeContext(context.Background())
		return secure, secure.ConnectionState().NegotiatedProtocol == "h2", err
	}
	start := make([]byte, len(http2Preface))
	_, err = io.ReadFull(raw, start)
	return &peekedConn{raw, start}, string(start) == http2Preface, err
}

// peekedConn gives back the bytes that were read to identify it.
type peekedConn struct {
	net.Conn
	peeked []byte
}

func (c *peekedConn) Read(p []byte) (int, error) {
	if len(c.peeked) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.peeked)
	c.peeked = c.peeked[n:]
	return n, nil
}

// handoff is a listener whose connections were accepted elsewhere.
type handoff struct {
	address net.Addr
	conns   chan net.Conn
	done    chan struct{}
	close   func()
}

func newHandoff(address net.Addr) *handoff {
	done := make(chan struct{})
	return &handoff{address, make(chan net.Conn), done, sync.OnceFunc(func() { close(done) })}
}

func (h *handoff) give(conn net.Conn) {
	select {
	case h.conns <- conn:
	case <-h.done:
		_ = conn.Close()
	}
}

func (h *handoff) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.done:
		return nil, net.ErrClosed
	}
}

func (h *handoff) Addr() net.Addr { return h.address }

func (h *handoff) Close() error {
	h.close()
	return nil
}
