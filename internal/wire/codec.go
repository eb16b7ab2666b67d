package wire

import (
	"fmt"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// Codec is gRPC's protobuf codec on pooled buffers. It also sends the result of
// Encode as it is, so a client keeps for replay the very bytes it sends.
type Codec struct{}

// Name returns the content subtype.
func (Codec) Name() string { return "proto" }

// Marshal encodes a message, or passes on a mem.Buffer and takes over one reference to it.
func (Codec) Marshal(v any) (mem.BufferSlice, error) {
	switch v := v.(type) {
	case mem.Buffer:
		return mem.BufferSlice{v}, nil
	case proto.Message:
		buffer, err := Encode(v)
		return mem.BufferSlice{buffer}, err
	}
	return nil, fmt.Errorf("cannot encode a %T", v)
}

// Unmarshal decodes a message.
func (Codec) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(proto.Message)
	if !ok {
		return fmt.Errorf("cannot decode into a %T", v)
	}
	buffer := data.MaterializeToBuffer(Pool)
	defer buffer.Free()
	return proto.Unmarshal(buffer.ReadOnlyData(), message)
}

// Encode returns a message's bytes in a pooled, reference-counted buffer.
func Encode(message proto.Message) (mem.Buffer, error) {
	size := proto.Size(message)
	options := proto.MarshalOptions{UseCachedSize: true}
	if mem.IsBelowBufferPoolingThreshold(size) {
		data, err := options.Marshal(message)
		return mem.SliceBuffer(data), err
	}
	data := Pool.Get(size)
	_, err := options.MarshalAppend((*data)[:0], message)
	return mem.NewBuffer(data, Pool), err
}

// Field numbers on the path from a TrackRequest to its pixels.
const requestFrame, frameImage, imageData = 1, 2, 1

// DecodeTrackRequest is proto.Unmarshal, except that the frame's pixels are
// borrowed from data rather than copied.
func DecodeTrackRequest(data []byte) (*pb.TrackRequest, error) {
	request := new(pb.TrackRequest)
	return request, mergeExcept(data, request, requestFrame, func(data []byte) error {
		if request.Frame == nil {
			request.Frame = new(pb.Frame)
		}
		return mergeExcept(data, request.Frame, frameImage, func(data []byte) error {
			if request.Frame.Image == nil {
				request.Frame.Image = new(pb.Image)
			}
			return mergeExcept(data, request.Frame.Image, imageData, func(data []byte) error {
				request.Frame.Image.Data = data
				return nil
			})
		})
	})
}

// mergeExcept merges data into message, but hands each value of one
// length-delimited field to visit.
func mergeExcept(data []byte, message proto.Message, field protowire.Number, visit func([]byte) error) error {
	merge := proto.UnmarshalOptions{Merge: true}
	start := 0
	for at := 0; at < len(data); {
		number, kind, length := protowire.ConsumeField(data[at:])
		if length < 0 {
			return protowire.ParseError(length)
		}
		if number == field && kind == protowire.BytesType {
			if err := merge.Unmarshal(data[start:at], message); err != nil {
				return err
			}
			if err := visit(fieldBytes(data[at:])); err != nil {
				return err
			}
			start = at + length
		}
		at += length
	}
	return merge.Unmarshal(data[start:], message)
}

// fieldBytes returns the value of the well-formed length-delimited field that data starts with.
func fieldBytes(data []byte) []byte {
	_, _, tag := protowire.ConsumeTag(data)
	value, _ := protowire.ConsumeBytes(data[tag:])
	return value[:len(value):len(value)]
}

// Expansion bounds the bytes that decoding data allocates beyond len(data). Two
// bytes on the wire can become a whole struct, so the length alone is no bound.
// The message type must not be recursive. Malformed data counts up to the fault.
func Expansion(data []byte, message protoreflect.MessageDescriptor) int {
	const perMessage, perElement = 192, 32
	total := 0
	for len(data) > 0 {
		number, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			break
		}
		switch field := message.Fields().ByNumber(number); {
		case field == nil:
		case field.Message() != nil && kind == protowire.BytesType:
			total += perMessage + Expansion(fieldBytes(data), field.Message())
		case field.IsList() && field.Kind() != protoreflect.DoubleKind && field.Kind() != protoreflect.BytesKind:
			total += perElement + 8*length
		case field.IsList():
			total += perElement
		}
		data = data[length:]
	}
	return total
}
