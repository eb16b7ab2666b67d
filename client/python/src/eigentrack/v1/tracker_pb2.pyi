from eigentrack.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
MODE_LIVE: Mode
MODE_RECORDED: Mode
MODE_UNSPECIFIED: Mode
PRESET_DEFAULT: Preset
PRESET_PAPER: Preset
PRESET_UNSPECIFIED: Preset
TARGET_STATE_LOST: TargetState
TARGET_STATE_TRACKING: TargetState
TARGET_STATE_UNCERTAIN: TargetState
TARGET_STATE_UNSPECIFIED: TargetState

class AddTarget(_message.Message):
    __slots__ = ["config", "points", "region"]
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    config: TrackerConfig
    points: _containers.RepeatedCompositeFieldContainer[_common_pb2.Point]
    region: _common_pb2.Region
    def __init__(self, region: _Optional[_Union[_common_pb2.Region, _Mapping]] = ..., config: _Optional[_Union[TrackerConfig, _Mapping]] = ..., points: _Optional[_Iterable[_Union[_common_pb2.Point, _Mapping]]] = ...) -> None: ...

class Appearance(_message.Message):
    __slots__ = ["eigenimages", "mean", "target"]
    EIGENIMAGES_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    eigenimages: _containers.RepeatedCompositeFieldContainer[_common_pb2.Image]
    mean: _common_pb2.Image
    target: int
    def __init__(self, target: _Optional[int] = ..., mean: _Optional[_Union[_common_pb2.Image, _Mapping]] = ..., eigenimages: _Optional[_Iterable[_Union[_common_pb2.Image, _Mapping]]] = ...) -> None: ...

class AttachPoints(_message.Message):
    __slots__ = ["points"]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[_common_pb2.Point]
    def __init__(self, points: _Optional[_Iterable[_Union[_common_pb2.Point, _Mapping]]] = ...) -> None: ...

class Command(_message.Message):
    __slots__ = ["add", "appearance", "attach", "correct", "remove", "target"]
    ADD_FIELD_NUMBER: _ClassVar[int]
    APPEARANCE_FIELD_NUMBER: _ClassVar[int]
    ATTACH_FIELD_NUMBER: _ClassVar[int]
    CORRECT_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    add: AddTarget
    appearance: GetAppearance
    attach: AttachPoints
    correct: CorrectTarget
    remove: RemoveTarget
    target: int
    def __init__(self, target: _Optional[int] = ..., add: _Optional[_Union[AddTarget, _Mapping]] = ..., correct: _Optional[_Union[CorrectTarget, _Mapping]] = ..., remove: _Optional[_Union[RemoveTarget, _Mapping]] = ..., attach: _Optional[_Union[AttachPoints, _Mapping]] = ..., appearance: _Optional[_Union[GetAppearance, _Mapping]] = ...) -> None: ...

class CommandError(_message.Message):
    __slots__ = ["error", "index", "target"]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    error: _common_pb2.Error
    index: int
    target: int
    def __init__(self, index: _Optional[int] = ..., target: _Optional[int] = ..., error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ...) -> None: ...

class CorrectTarget(_message.Message):
    __slots__ = ["region"]
    REGION_FIELD_NUMBER: _ClassVar[int]
    region: _common_pb2.Region
    def __init__(self, region: _Optional[_Union[_common_pb2.Region, _Mapping]] = ...) -> None: ...

class Estimate(_message.Message):
    __slots__ = ["affine", "box", "confidence", "corners", "points", "state", "target", "track_ms"]
    AFFINE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    CORNERS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    TRACK_MS_FIELD_NUMBER: _ClassVar[int]
    affine: _containers.RepeatedScalarFieldContainer[float]
    box: _common_pb2.Region
    confidence: float
    corners: _containers.RepeatedCompositeFieldContainer[_common_pb2.Point]
    points: _containers.RepeatedCompositeFieldContainer[_common_pb2.Point]
    state: TargetState
    target: int
    track_ms: float
    def __init__(self, target: _Optional[int] = ..., state: _Optional[_Union[TargetState, str]] = ..., confidence: _Optional[float] = ..., affine: _Optional[_Iterable[float]] = ..., corners: _Optional[_Iterable[_Union[_common_pb2.Point, _Mapping]]] = ..., box: _Optional[_Union[_common_pb2.Region, _Mapping]] = ..., points: _Optional[_Iterable[_Union[_common_pb2.Point, _Mapping]]] = ..., track_ms: _Optional[float] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ["id", "image", "time_ns"]
    ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    TIME_NS_FIELD_NUMBER: _ClassVar[int]
    id: int
    image: _common_pb2.Image
    time_ns: int
    def __init__(self, id: _Optional[int] = ..., image: _Optional[_Union[_common_pb2.Image, _Mapping]] = ..., time_ns: _Optional[int] = ...) -> None: ...

class GetAppearance(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Noise(_message.Message):
    __slots__ = ["aspect", "rotation", "scale", "skew", "x", "y"]
    ASPECT_FIELD_NUMBER: _ClassVar[int]
    ROTATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    SKEW_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    aspect: float
    rotation: float
    scale: float
    skew: float
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., scale: _Optional[float] = ..., rotation: _Optional[float] = ..., aspect: _Optional[float] = ..., skew: _Optional[float] = ...) -> None: ...

class RemoveTarget(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Result(_message.Message):
    __slots__ = ["appearances", "command_errors", "decode_ms", "dropped", "error", "estimates", "frame_id", "queue_ms"]
    APPEARANCES_FIELD_NUMBER: _ClassVar[int]
    COMMAND_ERRORS_FIELD_NUMBER: _ClassVar[int]
    DECODE_MS_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    FRAME_ID_FIELD_NUMBER: _ClassVar[int]
    QUEUE_MS_FIELD_NUMBER: _ClassVar[int]
    appearances: _containers.RepeatedCompositeFieldContainer[Appearance]
    command_errors: _containers.RepeatedCompositeFieldContainer[CommandError]
    decode_ms: float
    dropped: bool
    error: _common_pb2.Error
    estimates: _containers.RepeatedCompositeFieldContainer[Estimate]
    frame_id: int
    queue_ms: float
    def __init__(self, frame_id: _Optional[int] = ..., estimates: _Optional[_Iterable[_Union[Estimate, _Mapping]]] = ..., dropped: bool = ..., error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., command_errors: _Optional[_Iterable[_Union[CommandError, _Mapping]]] = ..., appearances: _Optional[_Iterable[_Union[Appearance, _Mapping]]] = ..., queue_ms: _Optional[float] = ..., decode_ms: _Optional[float] = ...) -> None: ...

class SnapshotChunk(_message.Message):
    __slots__ = ["data", "last"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    last: bool
    def __init__(self, data: _Optional[bytes] = ..., last: bool = ...) -> None: ...

class TrackRequest(_message.Message):
    __slots__ = ["commands", "frame", "mode", "resume", "snapshot"]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedCompositeFieldContainer[Command]
    frame: Frame
    mode: Mode
    resume: SnapshotChunk
    snapshot: bool
    def __init__(self, frame: _Optional[_Union[Frame, _Mapping]] = ..., commands: _Optional[_Iterable[_Union[Command, _Mapping]]] = ..., mode: _Optional[_Union[Mode, str]] = ..., snapshot: bool = ..., resume: _Optional[_Union[SnapshotChunk, _Mapping]] = ...) -> None: ...

class TrackResponse(_message.Message):
    __slots__ = ["result", "snapshot"]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    snapshot: SnapshotChunk
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ..., snapshot: _Optional[_Union[SnapshotChunk, _Mapping]] = ...) -> None: ...

class TrackerConfig(_message.Message):
    __slots__ = ["bank", "basis_size", "forgetting", "noise", "particles", "patch_size", "preset", "seed", "temperature", "update_every"]
    BANK_FIELD_NUMBER: _ClassVar[int]
    BASIS_SIZE_FIELD_NUMBER: _ClassVar[int]
    FORGETTING_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    PARTICLES_FIELD_NUMBER: _ClassVar[int]
    PATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_EVERY_FIELD_NUMBER: _ClassVar[int]
    bank: _common_pb2.FilterBank
    basis_size: int
    forgetting: float
    noise: Noise
    particles: int
    patch_size: int
    preset: Preset
    seed: int
    temperature: float
    update_every: int
    def __init__(self, preset: _Optional[_Union[Preset, str]] = ..., bank: _Optional[_Union[_common_pb2.FilterBank, _Mapping]] = ..., patch_size: _Optional[int] = ..., basis_size: _Optional[int] = ..., particles: _Optional[int] = ..., update_every: _Optional[int] = ..., forgetting: _Optional[float] = ..., temperature: _Optional[float] = ..., noise: _Optional[_Union[Noise, _Mapping]] = ..., seed: _Optional[int] = ...) -> None: ...

class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Preset(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class TargetState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
