"""What a stream returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eigentrack.errors import Error
from eigentrack.v1 import common_pb2, tracker_pb2

State = Literal["tracking", "uncertain", "lost"]

_STATES: dict[int, State] = {
    tracker_pb2.TARGET_STATE_TRACKING: "tracking",
    tracker_pb2.TARGET_STATE_UNCERTAIN: "uncertain",
    tracker_pb2.TARGET_STATE_LOST: "lost",
}


class Estimate:
    """Where one target is in one frame, in that frame's pixels. Fields are converted when read."""

    def __init__(self, message: tracker_pb2.Estimate, scale: float) -> None:
        self._message, self._scale = message, scale

    def __repr__(self) -> str:
        return f"Estimate(state={self.state!r}, confidence={self.confidence:.2f}, box={self.box})"

    @property
    def state(self) -> State:
        """Whether the target is held. A lost target repeats its last pose."""
        return _STATES.get(self._message.state, "uncertain")

    @property
    def confidence(self) -> float:
        """From 0 to 1."""
        return self._message.confidence

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The upright (x, y, w, h) with the region's centre."""
        box, scale = self._message.box, self._scale
        return box.x / scale, box.y / scale, box.width / scale, box.height / scale

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 2×3 matrix that takes (x, y, 1) in the target's first frame to this one."""
        matrix = np.array(self._message.affine, np.float64).reshape(2, 3)
        matrix[:, 2] /= self._scale
        return matrix

    @property
    def corners(self) -> NDArray[np.float64]:
        """The region's corners, 4×2, clockwise from the top left."""
        return self._array(self._message.corners)

    @property
    def points(self) -> NDArray[np.float64]:
        """The attached points, n×2, carried to this frame."""
        return self._array(self._message.points)

    @property
    def track_ms(self) -> float:
        """The server's time on this target in this frame, without decoding."""
        return self._message.track_ms

    def _array(self, points: Iterable[common_pb2.Point]) -> NDArray[np.float64]:
        return np.array([(p.x / self._scale, p.y / self._scale) for p in points], np.float64).reshape(-1, 2)


@dataclass
class Result:
    """The answer to one frame."""

    index: int
    """The frame's place among those given, from 0. A live stream's dropped frames leave gaps."""
    estimates: dict[int, Estimate]
    """By target id; empty if the frame could not be used."""
    error: Error | None
    """Why the frame could not be used."""
