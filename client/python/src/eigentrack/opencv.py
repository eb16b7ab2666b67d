"""A tracker with OpenCV's two calls."""

from eigentrack.client import Client
from eigentrack.messages import Picture, Region
from eigentrack.results import Estimate
from eigentrack.stream import Stream
from eigentrack.v1.tracker_pb2 import TrackerConfig


class TrackerEigen:
    """Stands in for cv2.TrackerCSRT. Without a client, it connects as Client() does.

    `estimate` holds the rest of the latest result: confidence, corners and pose.
    """

    def __init__(self, client: Client | None = None, config: TrackerConfig | None = None) -> None:
        self._client, self._config = client or Client(), config
        self._stream: Stream | None = None
        self.estimate: Estimate | None = None

    @classmethod
    def create(cls, client: Client | None = None, config: TrackerConfig | None = None) -> "TrackerEigen":
        """OpenCV's spelling of the constructor."""
        return cls(client, config)

    def init(self, image: Picture, boundingBox: Region) -> None:
        """Starts, or starts again, on the box (x, y, w, h)."""
        stream = self._client.track()
        stream.add(boundingBox, self._config)
        (self.estimate,) = stream.update(image).values()
        self._stream = stream

    def update(self, image: Picture) -> tuple[bool, tuple[int, int, int, int]]:
        """Returns whether the target is held, and its box. A lost one is searched for in later frames."""
        if self._stream is None:
            raise RuntimeError("call init before update")
        (self.estimate,) = self._stream.update(image).values()
        x, y, width, height = map(round, self.estimate.box)
        return self.estimate.state != "lost", (x, y, width, height)


TrackerEigen_create = TrackerEigen.create
