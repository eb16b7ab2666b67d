package server

import (
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// message is one encoded request, in a pooled buffer that counts toward the memory limit.
type message struct {
	call     *call
	buffer   *[]byte
	reserved int
}

func (c *call) newMessage(size int) (*message, error) {
	if err := c.hold.grow(size); err != nil {
		return nil, err
	}
	return &message{c, wire.Pool.Get(size), size}, nil
}

func (m *message) bytes() []byte { return *m.buffer }

func (m *message) free() {
	wire.Pool.Put(m.buffer)
	m.call.hold.shrink(m.reserved)
	m.buffer, m.reserved = nil, 0
}

// reserveDecoded makes room for decoding m as the given type, copying that many of its bytes.
func (m *message) reserveDecoded(as proto.Message, copied int) error {
	expansion := wire.Expansion(m.bytes(), as.ProtoReflect().Descriptor())
	if limit := m.call.server.config.Limits.MessageBytes; int64(expansion) > limit {
		return wire.OverLimit("decoded message bytes", int64(expansion), limit)
	}
	if err := m.call.hold.grow(expansion + copied); err != nil {
		return err
	}
	m.reserved += expansion + copied
	return nil
}

func malformed(err error) error {
	if err == nil {
		return nil
	}
	return wire.Errorf(pb.Reason_REASON_INVALID_ARGUMENT, "the request is not a valid message of its type: %v", err)
}

// framedStream is the part of grpc-go's transport stream that reads a message's
// length apart from its body. RecvMsg buffers a whole message before anyone can
// count it, so many streams at once could pass any memory limit.
type framedStream interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
}

// next reads one message, or returns io.EOF once the client has closed its side.
func (g *guardedStream) next() (*message, error) {
	stream, ok := grpc.ServerTransportStreamFromContext(g.ctx).(framedStream)
	if !ok {
		return nil, errors.New("this build's grpc-go cannot read a message's length first; use the version in eigentrack's go.mod")
	}
	var header [5]byte // a compression flag, then a big-endian length
	if err := stream.ReadMessageHeader(header[:]); err != nil {
		return nil, g.readError(err)
	}
	if header[0] != 0 {
		return nil, status.Error(codes.Unimplemented, "compressed messages are not accepted; send JPEG frames to save bandwidth")
	}
	size := int64(binary.BigEndian.Uint32(header[1:]))
	if size > g.limit {
		return nil, wire.OverLimit("message bytes", size, g.limit)
	}
	m, err := g.call.newMessage(int(size))
	if err != nil {
		return nil, err
	}
	// Small pieces are copied while they are in cache, and never widen the flow-control window.
	for rest := m.bytes(); len(rest) > 0; {
		piece, err := stream.Read(min(len(rest), wire.SocketBuffer))
		if err != nil {
			m.free()
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return nil, g.readError(err)
		}
		rest = rest[piece.CopyTo(rest):]
		piece.Free()
	}
	return m, nil
}

func (g *guardedStream) readError(err error) error {
	switch {
	case g.ctx.Err() != nil:
		return g.ctx.Err()
	case errors.Is(err, io.ErrUnexpectedEOF):
		return malformed(err)
	}
	return err
}

// readMessage reads a message whose length is not known in advance.
func (c *call) readMessage(r io.Reader) (*message, error) {
	limit := c.server.config.Limits.MessageBytes
	m, err := c.newMessage(wire.SocketBuffer)
	for filled := 0; err == nil; {
		if filled == len(m.bytes()) {
			var larger *message
			if larger, err = c.newMessage(int(min(2*int64(filled), limit+1))); err != nil {
				break
			}
			copy(larger.bytes(), m.bytes())
			m.free()
			m = larger
		}
		var n int
		n, err = r.Read(m.bytes()[filled:])
		if filled += n; int64(filled) > limit {
			err = wire.OverLimit("message bytes", int64(filled), limit)
		} else if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection, not the message's end
			*m.buffer = m.bytes()[:filled]
			return m, nil
		}
	}
	if m != nil {
		m.free()
	}
	return nil, err
}
