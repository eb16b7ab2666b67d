"""How a stream's frames are sent: raw or as JPEG, whole or reduced."""

import importlib
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigentrack import messages
from eigentrack.messages import Order, Picture
from eigentrack.v1 import common_pb2, tracker_pb2


class Encoder:
    """Serialises frames. `scale` is sent pixels over given pixels, settled by the first frame."""

    def __init__(self, order: Order, jpeg_quality: int, max_side: int | None) -> None:
        if not 0 <= jpeg_quality <= 100:
            raise ValueError(f"jpeg_quality is {jpeg_quality}; give 1 to 100, or 0 for raw pixels")
        if max_side is not None and max_side < 16:
            raise ValueError(f"max_side is {max_side}; it must be at least 16")
        self._order, self._quality, self._max_side = order, jpeg_quality, max_side
        self._cv2 = _import_opencv() if jpeg_quality or max_side else None
        self._settled = False
        self.scale = 1.0

    def frame_field(self, frame: Picture, seconds: float | None) -> tuple[bytes, memoryview]:
        """Returns a TrackRequest's serialised frame field in two parts, the second being the pixels.

        Building the message would copy them twice more.
        """
        layout, data = messages.split_image(frame, self._order)
        if self._cv2 and isinstance(frame, np.ndarray):
            layout, data = messages.split_image(self._reduced(self._cv2, frame), self._order)
        elif self._max_side:
            raise ValueError("max_side needs arrays; a JPEG or PNG file is sent as it is")
        timing = tracker_pb2.Frame(time_ns=None if seconds is None else round(seconds * 1e9))
        head = _field(common_pb2.Image.DATA_FIELD_NUMBER, b"", len(data))
        head = _field(tracker_pb2.Frame.IMAGE_FIELD_NUMBER, layout.SerializeToString() + head, len(data))
        return _field(tracker_pb2.TrackRequest.FRAME_FIELD_NUMBER, timing.SerializeToString() + head, len(data)), data

    def scaled(self, command: tracker_pb2.Command) -> tracker_pb2.Command:
        """Converts a command, in place, to the pixels that are sent."""
        for point in (*command.add.points, *command.attach.points):
            point.x *= self.scale
            point.y *= self.scale
        for action in (command.add, command.correct):
            if action.HasField("region"):
                for length in ("x", "y", "width", "height"):
                    setattr(action.region, length, getattr(action.region, length) * self.scale)
        return command

    def _reduced(self, cv2: ModuleType, frame: NDArray[Any]) -> Picture:
        if self._max_side and not self._settled:
            self.scale, self._settled = min(1.0, self._max_side / max(frame.shape[:2])), True
        if self.scale < 1:
            frame = cv2.resize(frame, None, fx=self.scale, fy=self.scale, interpolation=cv2.INTER_AREA)
        if not self._quality:
            return frame
        if self._order == "rgb" and frame.ndim == 3 and frame.shape[2] > 1:
            frame = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)
        return bytes(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, self._quality])[1])


def _field(number: int, start: bytes, more: int) -> bytes:
    """Returns the beginning of a length-delimited field that holds `start` and `more` bytes after it."""
    header, length = [number << 3 | 2], len(start) + more
    while length > 127:
        header.append(length & 127 | 128)
        length >>= 7
    return bytes((*header, length)) + start


def _import_opencv() -> ModuleType:
    try:
        return importlib.import_module("cv2")
    except ImportError as missing:
        raise ImportError(
            "making JPEGs or reducing frames needs OpenCV: install opencv-python-headless, or pass jpeg_quality=0"
        ) from missing
