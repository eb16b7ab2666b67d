"""NumPy arrays and tuples as the API's messages."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from eigentrack.v1 import common_pb2

Picture = NDArray[Any] | bytes | str | os.PathLike[str]
"""A uint8 array of shape (h, w), (h, w, 3) or (h, w, 4), or a JPEG or PNG file's bytes or path."""

Order = Literal["bgr", "rgb"]
"""The order of an array's colours: OpenCV's, or that of Pillow, imageio and scikit-image."""

Region = Sequence[float]
"""(x, y, w, h), or (x, y, w, h, degrees) for a box turned clockwise about its centre."""

_FORMATS = {
    "bgr": {1: common_pb2.IMAGE_FORMAT_GRAY8, 3: common_pb2.IMAGE_FORMAT_BGR, 4: common_pb2.IMAGE_FORMAT_BGRA},
    "rgb": {1: common_pb2.IMAGE_FORMAT_GRAY8, 3: common_pb2.IMAGE_FORMAT_RGB, 4: common_pb2.IMAGE_FORMAT_RGBA},
}


def split_image(picture: Picture, order: Order) -> tuple[common_pb2.Image, memoryview]:
    """Returns an Image without its data, and the data, which is not copied if it is contiguous."""
    if isinstance(picture, str | os.PathLike):
        picture = Path(picture).read_bytes()
    if isinstance(picture, bytes):
        return common_pb2.Image(), memoryview(picture)
    if not isinstance(picture, np.ndarray):
        raise TypeError(f"the picture is {type(picture).__name__}; give a NumPy array, or a JPEG or PNG file")
    if picture.dtype != np.uint8:
        raise ValueError(f"the array's dtype is {picture.dtype}; scale it to 0..255 and convert it to uint8")
    if order not in _FORMATS:
        raise ValueError(f"the colour order is {order!r}; give 'bgr' or 'rgb'")
    channels = {2: 1, 3: picture.shape[-1]}.get(picture.ndim) if picture.size > 1 else None
    if channels not in _FORMATS[order]:
        raise ValueError(f"the array's shape is {picture.shape}; give (h, w), (h, w, 3) or (h, w, 4)")
    layout = common_pb2.Image(format=_FORMATS[order][channels], height=picture.shape[0], width=picture.shape[1])
    return layout, np.ascontiguousarray(picture).data.cast("B")


def image(picture: Picture, order: Order) -> common_pb2.Image:
    """Returns a picture as a message."""
    message, data = split_image(picture, order)
    message.data = data.tobytes()
    return message


def region(values: Region) -> common_pb2.Region:
    """Returns a region as a message."""
    if len(values) not in (4, 5):
        raise ValueError(f"the region has {len(values)} values; give (x, y, w, h) or (x, y, w, h, degrees)")
    x, y, width, height, degrees, *_ = (*map(float, values), 0.0)
    return common_pb2.Region(x=x, y=y, width=width, height=height, degrees=degrees)


def points(values: Iterable[Sequence[float]]) -> list[common_pb2.Point]:
    """Returns (x, y) pairs as messages."""
    return [common_pb2.Point(x=float(x), y=float(y)) for x, y in values]
