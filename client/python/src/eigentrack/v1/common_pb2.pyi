from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

BANK_KIND_CUSTOM: BankKind
BANK_KIND_GABOR: BankKind
BANK_KIND_GAUSSIAN: BankKind
BANK_KIND_INTENSITY: BankKind
BANK_KIND_UNSPECIFIED: BankKind
DESCRIPTOR: _descriptor.FileDescriptor
IMAGE_FORMAT_BGR: ImageFormat
IMAGE_FORMAT_BGRA: ImageFormat
IMAGE_FORMAT_GRAY8: ImageFormat
IMAGE_FORMAT_I420: ImageFormat
IMAGE_FORMAT_NV12: ImageFormat
IMAGE_FORMAT_RGB: ImageFormat
IMAGE_FORMAT_RGBA: ImageFormat
IMAGE_FORMAT_UNSPECIFIED: ImageFormat
IMAGE_FORMAT_YUYV: ImageFormat
REASON_ALREADY_EXISTS: Reason
REASON_BAD_IMAGE: Reason
REASON_BAD_MODEL: Reason
REASON_BAD_SNAPSHOT: Reason
REASON_IDLE: Reason
REASON_IMAGE_TOO_LARGE: Reason
REASON_INTERNAL: Reason
REASON_INVALID_ARGUMENT: Reason
REASON_LIMIT_EXCEEDED: Reason
REASON_NOT_FOUND: Reason
REASON_OVERLOADED: Reason
REASON_SHUTTING_DOWN: Reason
REASON_UNAUTHENTICATED: Reason
REASON_UNSPECIFIED: Reason
REASON_UNSUPPORTED_IMAGE: Reason

class Error(_message.Message):
    __slots__ = ["allowed", "field", "given", "message", "reason"]
    ALLOWED_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    GIVEN_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    allowed: str
    field: str
    given: str
    message: str
    reason: Reason
    def __init__(self, reason: _Optional[_Union[Reason, str]] = ..., message: _Optional[str] = ..., field: _Optional[str] = ..., given: _Optional[str] = ..., allowed: _Optional[str] = ...) -> None: ...

class FilterBank(_message.Message):
    __slots__ = ["kernels", "kind", "max_scale", "min_scale", "orientations", "scales"]
    KERNELS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    MAX_SCALE_FIELD_NUMBER: _ClassVar[int]
    MIN_SCALE_FIELD_NUMBER: _ClassVar[int]
    ORIENTATIONS_FIELD_NUMBER: _ClassVar[int]
    SCALES_FIELD_NUMBER: _ClassVar[int]
    kernels: _containers.RepeatedCompositeFieldContainer[Kernel]
    kind: BankKind
    max_scale: float
    min_scale: float
    orientations: int
    scales: int
    def __init__(self, kind: _Optional[_Union[BankKind, str]] = ..., scales: _Optional[int] = ..., orientations: _Optional[int] = ..., min_scale: _Optional[float] = ..., max_scale: _Optional[float] = ..., kernels: _Optional[_Iterable[_Union[Kernel, _Mapping]]] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ["data", "format", "height", "stride", "width"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    format: ImageFormat
    height: int
    stride: int
    width: int
    def __init__(self, data: _Optional[bytes] = ..., format: _Optional[_Union[ImageFormat, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., stride: _Optional[int] = ...) -> None: ...

class Kernel(_message.Message):
    __slots__ = ["height", "imaginary", "real", "width"]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    IMAGINARY_FIELD_NUMBER: _ClassVar[int]
    REAL_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    height: int
    imaginary: _containers.RepeatedScalarFieldContainer[float]
    real: _containers.RepeatedScalarFieldContainer[float]
    width: int
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., real: _Optional[_Iterable[float]] = ..., imaginary: _Optional[_Iterable[float]] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ["x", "y"]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Region(_message.Message):
    __slots__ = ["degrees", "height", "width", "x", "y"]
    DEGREES_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    degrees: float
    height: float
    width: float
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., width: _Optional[float] = ..., height: _Optional[float] = ..., degrees: _Optional[float] = ...) -> None: ...

class ImageFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class BankKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
