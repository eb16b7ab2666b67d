"""The one exception that a refusal or a failed call raises."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc
from google.protobuf import any_pb2, empty_pb2, unknown_fields

from eigentrack.v1 import common_pb2

_STATUS_DETAILS_FIELD = 3  # of google.rpc.Status, whose stub would be one more dependency
_REASONS = {
    value.number: value.name.removeprefix("REASON_")
    for value in common_pb2.DESCRIPTOR.enum_types_by_name["Reason"].values
}


class Error(Exception):
    """A refusal by the server, or a call that failed.

    `reason` is a name from the API's Reason enum, such as "BAD_IMAGE", or else
    a gRPC status code, such as "UNAVAILABLE". The other attributes may be empty.
    """

    def __init__(self, message: str, reason: str = "", field: str = "", given: str = "", allowed: str = "") -> None:
        super().__init__(message)
        self.reason, self.field, self.given, self.allowed = reason, field, given, allowed


def from_proto(error: common_pb2.Error) -> Error:
    """Returns the exception for a refusal."""
    reason = _REASONS.get(error.reason, "UNSPECIFIED")
    return Error(error.message, reason, error.field, error.given, error.allowed)


def from_rpc(failure: grpc.RpcError) -> Error:
    """Returns the exception for a failed call."""
    status = dict(failure.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    error = common_pb2.Error()
    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(status))
    for field in (fields[i] for i in range(len(fields))):
        if field.field_number == _STATUS_DETAILS_FIELD and any_pb2.Any.FromString(field.data).Unpack(error):
            return from_proto(error)
    message = failure.details()
    if failure.code() == grpc.StatusCode.UNAVAILABLE:
        message = f"no server answers; start `eigentrack serve`, or check the address and TLS settings ({message})"
    return Error(message, failure.code().name)


@contextmanager
def translated() -> Iterator[None]:
    """Turns gRPC's exceptions into Error."""
    try:
        yield
    except grpc.RpcError as failure:
        raise from_rpc(failure) from None
