from eigentrack.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

CODING_BINARY: Coding
CODING_PER_CLASS: Coding
CODING_SINGLE: Coding
CODING_UNSPECIFIED: Coding
DESCRIPTOR: _descriptor.FileDescriptor
METHOD_BEST_TEMPLATE: Method
METHOD_EIGENVECTOR: Method
METHOD_ENVELOPE_SDF: Method
METHOD_EXPANSION: Method
METHOD_GAUSSIAN_NETWORK: Method
METHOD_LEAST_SQUARES_ENVELOPE_SDF: Method
METHOD_LEAST_SQUARES_SDF: Method
METHOD_MEAN_TEMPLATE: Method
METHOD_PCA_COMBINED: Method
METHOD_PCA_EXTERNAL: Method
METHOD_PCA_INTERNAL: Method
METHOD_PCA_MAHALANOBIS: Method
METHOD_PCA_PROBABILITY: Method
METHOD_SDF: Method
METHOD_SHAPED_SDF: Method
METHOD_SIGMOID_NETWORK: Method
METHOD_UNSPECIFIED: Method
METHOD_WHITENED: Method
SELECTION_CLUSTER: Selection
SELECTION_RANDOM: Selection
SELECTION_UNSPECIFIED: Selection
SELECTION_WORST: Selection

class ClassScore(_message.Message):
    __slots__ = ["class_name", "score"]
    CLASS_NAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    class_name: str
    score: float
    def __init__(self, class_name: _Optional[str] = ..., score: _Optional[float] = ...) -> None: ...

class ClassifyRequest(_message.Message):
    __slots__ = ["image", "model", "model_file", "region"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MODEL_FILE_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    image: _common_pb2.Image
    model: str
    model_file: bytes
    region: _common_pb2.Region
    def __init__(self, image: _Optional[_Union[_common_pb2.Image, _Mapping]] = ..., model: _Optional[str] = ..., model_file: _Optional[bytes] = ..., region: _Optional[_Union[_common_pb2.Region, _Mapping]] = ...) -> None: ...

class ClassifyResponse(_message.Message):
    __slots__ = ["classes"]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    classes: _containers.RepeatedCompositeFieldContainer[ClassScore]
    def __init__(self, classes: _Optional[_Iterable[_Union[ClassScore, _Mapping]]] = ...) -> None: ...

class DeleteModelRequest(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class DeleteModelResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ExportModelRequest(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ExportModelResponse(_message.Message):
    __slots__ = ["chunk"]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    chunk: bytes
    def __init__(self, chunk: _Optional[bytes] = ...) -> None: ...

class FindRequest(_message.Message):
    __slots__ = ["angles", "max_matches", "model", "model_file", "region", "scales", "scene", "score_map", "template", "threshold"]
    ANGLES_FIELD_NUMBER: _ClassVar[int]
    MAX_MATCHES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MODEL_FILE_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    SCALES_FIELD_NUMBER: _ClassVar[int]
    SCENE_FIELD_NUMBER: _ClassVar[int]
    SCORE_MAP_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    angles: Range
    max_matches: int
    model: str
    model_file: bytes
    region: _common_pb2.Region
    scales: Range
    scene: _common_pb2.Image
    score_map: bool
    template: Template
    threshold: float
    def __init__(self, scene: _Optional[_Union[_common_pb2.Image, _Mapping]] = ..., template: _Optional[_Union[Template, _Mapping]] = ..., model: _Optional[str] = ..., model_file: _Optional[bytes] = ..., angles: _Optional[_Union[Range, _Mapping]] = ..., scales: _Optional[_Union[Range, _Mapping]] = ..., region: _Optional[_Union[_common_pb2.Region, _Mapping]] = ..., threshold: _Optional[float] = ..., max_matches: _Optional[int] = ..., score_map: bool = ...) -> None: ...

class FindResponse(_message.Message):
    __slots__ = ["grid", "matches", "scores", "search_ms"]
    GRID_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    SEARCH_MS_FIELD_NUMBER: _ClassVar[int]
    grid: ScoreGrid
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    scores: _containers.RepeatedScalarFieldContainer[float]
    search_ms: float
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., search_ms: _Optional[float] = ..., grid: _Optional[_Union[ScoreGrid, _Mapping]] = ..., scores: _Optional[_Iterable[float]] = ...) -> None: ...

class ImportModelRequest(_message.Message):
    __slots__ = ["chunk", "name", "replace"]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    chunk: bytes
    name: str
    replace: bool
    def __init__(self, name: _Optional[str] = ..., replace: bool = ..., chunk: _Optional[bytes] = ...) -> None: ...

class ImportModelResponse(_message.Message):
    __slots__ = ["model"]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: ModelInfo
    def __init__(self, model: _Optional[_Union[ModelInfo, _Mapping]] = ...) -> None: ...

class Label(_message.Message):
    __slots__ = ["class_name", "point", "region"]
    CLASS_NAME_FIELD_NUMBER: _ClassVar[int]
    POINT_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    class_name: str
    point: _common_pb2.Point
    region: _common_pb2.Region
    def __init__(self, class_name: _Optional[str] = ..., point: _Optional[_Union[_common_pb2.Point, _Mapping]] = ..., region: _Optional[_Union[_common_pb2.Region, _Mapping]] = ...) -> None: ...

class LabelledImage(_message.Message):
    __slots__ = ["image", "labels"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    image: _common_pb2.Image
    labels: _containers.RepeatedCompositeFieldContainer[Label]
    def __init__(self, image: _Optional[_Union[_common_pb2.Image, _Mapping]] = ..., labels: _Optional[_Iterable[_Union[Label, _Mapping]]] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ["page_token"]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_token: str
    def __init__(self, page_token: _Optional[str] = ...) -> None: ...

class ListModelsResponse(_message.Message):
    __slots__ = ["models", "next_page_token"]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[ModelInfo]
    next_page_token: str
    def __init__(self, models: _Optional[_Iterable[_Union[ModelInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ["angle", "class_name", "corners", "scale", "score", "x", "y"]
    ANGLE_FIELD_NUMBER: _ClassVar[int]
    CLASS_NAME_FIELD_NUMBER: _ClassVar[int]
    CORNERS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    angle: float
    class_name: str
    corners: _containers.RepeatedCompositeFieldContainer[_common_pb2.Point]
    scale: float
    score: float
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., angle: _Optional[float] = ..., scale: _Optional[float] = ..., score: _Optional[float] = ..., class_name: _Optional[str] = ..., corners: _Optional[_Iterable[_Union[_common_pb2.Point, _Mapping]]] = ...) -> None: ...

class ModelInfo(_message.Message):
    __slots__ = ["classes", "examples", "height", "method", "name", "problem", "size_bytes", "threshold", "width"]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    classes: _containers.RepeatedScalarFieldContainer[str]
    examples: int
    height: int
    method: Method
    name: str
    problem: str
    size_bytes: int
    threshold: float
    width: int
    def __init__(self, name: _Optional[str] = ..., method: _Optional[_Union[Method, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., classes: _Optional[_Iterable[str]] = ..., examples: _Optional[int] = ..., threshold: _Optional[float] = ..., size_bytes: _Optional[int] = ..., problem: _Optional[str] = ...) -> None: ...

class Patch(_message.Message):
    __slots__ = ["class_name", "image"]
    CLASS_NAME_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    class_name: str
    image: _common_pb2.Image
    def __init__(self, image: _Optional[_Union[_common_pb2.Image, _Mapping]] = ..., class_name: _Optional[str] = ...) -> None: ...

class Range(_message.Message):
    __slots__ = ["max", "min"]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    max: float
    min: float
    def __init__(self, min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...

class ScoreGrid(_message.Message):
    __slots__ = ["height", "origin", "step", "width"]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    height: int
    origin: _common_pb2.Point
    step: float
    width: int
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., origin: _Optional[_Union[_common_pb2.Point, _Mapping]] = ..., step: _Optional[float] = ...) -> None: ...

class Template(_message.Message):
    __slots__ = ["image", "mask"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    image: _common_pb2.Image
    mask: _common_pb2.Image
    def __init__(self, image: _Optional[_Union[_common_pb2.Image, _Mapping]] = ..., mask: _Optional[_Union[_common_pb2.Image, _Mapping]] = ...) -> None: ...

class TrainOptions(_message.Message):
    __slots__ = ["bank", "building", "clusters", "coding", "components", "height", "local_contrast", "method", "mirror", "noise_floor", "peak_width", "residual_factor", "resolution", "seed", "selection", "units", "width"]
    BANK_FIELD_NUMBER: _ClassVar[int]
    BUILDING_FIELD_NUMBER: _ClassVar[int]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    CODING_FIELD_NUMBER: _ClassVar[int]
    COMPONENTS_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    LOCAL_CONTRAST_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    MIRROR_FIELD_NUMBER: _ClassVar[int]
    NOISE_FLOOR_FIELD_NUMBER: _ClassVar[int]
    PEAK_WIDTH_FIELD_NUMBER: _ClassVar[int]
    RESIDUAL_FACTOR_FIELD_NUMBER: _ClassVar[int]
    RESOLUTION_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    bank: _common_pb2.FilterBank
    building: int
    clusters: int
    coding: Coding
    components: int
    height: int
    local_contrast: bool
    method: Method
    mirror: bool
    noise_floor: float
    peak_width: float
    residual_factor: float
    resolution: int
    seed: int
    selection: Selection
    units: int
    width: int
    def __init__(self, method: _Optional[_Union[Method, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., resolution: _Optional[int] = ..., mirror: bool = ..., local_contrast: bool = ..., bank: _Optional[_Union[_common_pb2.FilterBank, _Mapping]] = ..., coding: _Optional[_Union[Coding, str]] = ..., building: _Optional[int] = ..., selection: _Optional[_Union[Selection, str]] = ..., noise_floor: _Optional[float] = ..., peak_width: _Optional[float] = ..., components: _Optional[int] = ..., clusters: _Optional[int] = ..., residual_factor: _Optional[float] = ..., units: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class TrainProgress(_message.Message):
    __slots__ = ["fraction", "stage"]
    FRACTION_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    fraction: float
    stage: str
    def __init__(self, stage: _Optional[str] = ..., fraction: _Optional[float] = ...) -> None: ...

class TrainRequest(_message.Message):
    __slots__ = ["image", "patch", "start"]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    PATCH_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    image: LabelledImage
    patch: Patch
    start: TrainStart
    def __init__(self, start: _Optional[_Union[TrainStart, _Mapping]] = ..., patch: _Optional[_Union[Patch, _Mapping]] = ..., image: _Optional[_Union[LabelledImage, _Mapping]] = ...) -> None: ...

class TrainResponse(_message.Message):
    __slots__ = ["chunk", "model", "progress"]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    chunk: bytes
    model: ModelInfo
    progress: TrainProgress
    def __init__(self, progress: _Optional[_Union[TrainProgress, _Mapping]] = ..., chunk: _Optional[bytes] = ..., model: _Optional[_Union[ModelInfo, _Mapping]] = ...) -> None: ...

class TrainStart(_message.Message):
    __slots__ = ["name", "options", "replace"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    name: str
    options: TrainOptions
    replace: bool
    def __init__(self, name: _Optional[str] = ..., replace: bool = ..., options: _Optional[_Union[TrainOptions, _Mapping]] = ...) -> None: ...

class Method(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Coding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Selection(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
