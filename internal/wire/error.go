// Package wire converts between the API's messages and the library's types,
// for server and client alike.
package wire

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/match/store"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// Error is a refusal by the server. Field, Given and Allowed may be empty.
type Error struct {
	Reason                         pb.Reason
	Message, Field, Given, Allowed string
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// GRPCStatus returns the status that carries e as its detail.
func (e *Error) GRPCStatus() *status.Status {
	code, known := reasonCodes[e.Reason]
	if !known {
		code = codes.Unknown
	}
	detail := e.proto()
	plain := status.New(code, detail.Message)
	if detailed, err := plain.WithDetails(detail); err == nil {
		return detailed
	}
	return plain
}

// proto makes the text valid UTF-8, without which protobuf refuses to encode it.
func (e *Error) proto() *pb.Error {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	return &pb.Error{
		Reason: e.Reason, Message: valid(e.Message),
		Field: valid(e.Field), Given: valid(e.Given), Allowed: valid(e.Allowed),
	}
}

var reasonCodes = map[pb.Reason]codes.Code{
	pb.Reason_REASON_INVALID_ARGUMENT:  codes.InvalidArgument,
	pb.Reason_REASON_BAD_IMAGE:         codes.InvalidArgument,
	pb.Reason_REASON_UNSUPPORTED_IMAGE: codes.InvalidArgument,
	pb.Reason_REASON_IMAGE_TOO_LARGE:   codes.InvalidArgument,
	pb.Reason_REASON_LIMIT_EXCEEDED:    codes.InvalidArgument,
	pb.Reason_REASON_OVERLOADED:        codes.ResourceExhausted,
	pb.Reason_REASON_NOT_FOUND:         codes.NotFound,
	pb.Reason_REASON_ALREADY_EXISTS:    codes.AlreadyExists,
	pb.Reason_REASON_BAD_SNAPSHOT:      codes.InvalidArgument,
	pb.Reason_REASON_BAD_MODEL:         codes.InvalidArgument,
	pb.Reason_REASON_UNAUTHENTICATED:   codes.Unauthenticated,
	pb.Reason_REASON_IDLE:              codes.DeadlineExceeded,
	pb.Reason_REASON_SHUTTING_DOWN:     codes.Unavailable,
	pb.Reason_REASON_INTERNAL:          codes.Internal,
}

// Errorf returns a refusal with a formatted message.
func Errorf(reason pb.Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the refusal of a field's value.
func Invalid(field string, given any, allowed string) *Error {
	return &Error{
		Reason:  pb.Reason_REASON_INVALID_ARGUMENT,
		Message: fmt.Sprintf("%s is %v; allowed: %s", field, given, allowed),
		Field:   field, Given: fmt.Sprint(given), Allowed: allowed,
	}
}

// OverLimit returns the refusal of a value above one of the server's limits.
func OverLimit[N int | int64](field string, given, allowed N) *Error {
	return &Error{
		Reason:  pb.Reason_REASON_LIMIT_EXCEEDED,
		Message: fmt.Sprintf("%s: %d is over this server's limit of %d; send less, or raise the limit (see eigentrack serve --help)", field, given, allowed),
		Field:   field, Given: fmt.Sprint(given), Allowed: fmt.Sprintf("at most %d", allowed),
	}
}

// Translate gives any error its reason. One that it does not know is the server's fault.
func Translate(err error) *Error {
	translated := Error{Reason: pb.Reason_REASON_INTERNAL}
	if known, ok := errors.AsType[*Error](err); ok {
		translated = *known
	} else if field, ok := errors.AsType[*track.FieldError](err); ok {
		translated = *Invalid(field.Field, field.Given, field.Allowed)
	} else {
		for sentinel, reason := range sentinelReasons {
			if errors.Is(err, sentinel) {
				translated.Reason = reason
			}
		}
	}
	translated.Message = err.Error()
	return &translated
}

var sentinelReasons = map[error]pb.Reason{
	frame.ErrCorrupt:    pb.Reason_REASON_BAD_IMAGE,
	frame.ErrDimensions: pb.Reason_REASON_BAD_IMAGE,
	frame.ErrDataSize:   pb.Reason_REASON_BAD_IMAGE,
	frame.ErrFormat:     pb.Reason_REASON_UNSUPPORTED_IMAGE,
	frame.ErrTooLarge:   pb.Reason_REASON_IMAGE_TOO_LARGE,

	match.ErrFlat:     pb.Reason_REASON_INVALID_ARGUMENT,
	match.ErrSize:     pb.Reason_REASON_INVALID_ARGUMENT,
	match.ErrTooFew:   pb.Reason_REASON_INVALID_ARGUMENT,
	match.ErrLimit:    pb.Reason_REASON_LIMIT_EXCEEDED,
	match.ErrModel:    pb.Reason_REASON_BAD_MODEL,
	store.ErrNotFound: pb.Reason_REASON_NOT_FOUND,
	store.ErrExists:   pb.Reason_REASON_ALREADY_EXISTS,
}

// ErrorProto returns err as a message.
func ErrorProto(err error) *pb.Error { return Translate(err).proto() }

// FromErrorProto returns the refusal in a message.
func FromErrorProto(e *pb.Error) *Error {
	return &Error{e.GetReason(), e.GetMessage(), e.GetField(), e.GetGiven(), e.GetAllowed()}
}

// Status returns the error with which a handler that failed with err ends its call.
func Status(err error) error {
	if err == nil {
		return nil
	}
	if _, known := errors.AsType[*Error](err); !known {
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return status.FromContextError(err).Err()
		}
		if _, ok := status.FromError(err); ok {
			return err
		}
	}
	return Translate(err)
}

// FromStatus returns the *Error that a failed call carries, or err if it has none.
func FromStatus(err error) error {
	for _, detail := range status.Convert(err).Details() {
		if e, ok := detail.(*pb.Error); ok {
			return FromErrorProto(e)
		}
	}
	return err
}

// Reason returns the reason of the *Error in err, or the unspecified one.
func Reason(err error) pb.Reason {
	if e, ok := errors.AsType[*Error](FromStatus(err)); ok {
		return e.Reason
	}
	return pb.Reason_REASON_UNSPECIFIED
}
