"""Tracking: frames in, poses out."""

import itertools
import queue
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from eigentrack import errors, messages
from eigentrack.call import TrackCall
from eigentrack.encoder import Encoder
from eigentrack.messages import Picture, Region
from eigentrack.results import Estimate, Result
from eigentrack.v1 import common_pb2
from eigentrack.v1 import tracker_pb2 as pb

P = TypeVar("P", bound=Picture)
Points = Iterable[Sequence[float]]


class Stream:
    """The targets of one video; made by Client.track.

    add, correct, attach and remove take effect on the next frame sent, and
    their coordinates are that frame's. A refused one raises Error with that
    frame's result. The stream goes on after a refused command or frame.
    """

    def __init__(self, call: TrackCall, encoder: Encoder, live: bool) -> None:
        self._call, self._encoder, self._live = call, encoder, live
        self._ids = itertools.count()
        self._commands: deque[pb.Command] = deque()
        self._close = weakref.finalize(self, call.close)

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the stream and frees its targets."""
        self._close()

    def add(self, region: Region, config: pb.TrackerConfig | None = None, points: Points = ()) -> int:
        """Starts a target, and returns its id. Its estimates carry the points along."""
        add = pb.AddTarget(region=messages.region(region), config=config, points=messages.points(points))
        target = next(self._ids)
        self._commands.append(pb.Command(target=target, add=add))
        return target

    def correct(self, target: int, region: Region) -> None:
        """Says where a target really is."""
        self._commands.append(pb.Command(target=target, correct=pb.CorrectTarget(region=messages.region(region))))

    def attach(self, target: int, points: Points) -> None:
        """Replaces the points that a target carries."""
        self._commands.append(pb.Command(target=target, attach=pb.AttachPoints(points=messages.points(points))))

    def remove(self, target: int) -> None:
        """Stops tracking a target."""
        self._commands.append(pb.Command(target=target, remove=pb.RemoveTarget()))

    def update(self, frame: Picture, seconds: float | None = None) -> dict[int, Estimate]:
        """Tracks one frame, taken at the given time, and returns each target's estimate by id."""
        self._call.drain()
        self._send(frame, seconds)
        result = self._receive()
        if result.HasField("error"):
            raise errors.from_proto(result.error)
        return self._estimates(result)

    def follow(self, frames: Iterable[P], in_flight: int = 4) -> Iterator[tuple[P, Result]]:
        """Yields each frame with its result, with several frames in flight to hide the round trip.

        Another thread reads `frames`. A live stream reads them as they come, and
        drops those that find `in_flight` results not yet taken.
        """
        if in_flight < 1:
            raise ValueError(f"in_flight is {in_flight}; it must be at least 1")
        self._call.drain()
        room, stopping, stopped = threading.Semaphore(in_flight), threading.Lock(), False
        taken: queue.SimpleQueue[tuple[int, P] | BaseException | None] = queue.SimpleQueue()

        def feed() -> None:
            try:
                for index, frame in enumerate(frames):
                    has_room = room.acquire(blocking=not self._live)
                    with stopping:
                        if stopped:
                            return
                        if has_room:
                            self._send(frame, None)
                            taken.put((index, frame))
                taken.put(None)
            except BaseException as failure:  # raised again in the caller's thread
                taken.put(failure)

        threading.Thread(target=feed, daemon=True).start()
        try:
            while (item := taken.get()) is not None:
                if isinstance(item, BaseException):
                    raise item
                (index, frame), result = item, self._receive()
                if not result.dropped:
                    error = errors.from_proto(result.error) if result.HasField("error") else None
                    yield frame, Result(index, self._estimates(result), error)
                room.release()
        finally:
            with stopping:
                stopped = True
            room.release()

    def appearance(self, target: int) -> tuple[NDArray[np.uint8], list[NDArray[np.uint8]]]:
        """Returns a target's learned mean and eigenimages. Call it between calls to update."""
        self._call.drain()
        command = pb.Command(target=target, appearance=pb.GetAppearance())
        self._call.send(pb.TrackRequest(commands=[command]).SerializeToString())
        (learned,) = self._receive().appearances
        return _grey(learned.mean), [_grey(image) for image in learned.eigenimages]

    def _send(self, frame: Picture, seconds: float | None) -> None:
        if seconds is None and self._live:
            seconds = monotonic()
        pixels = self._encoder.frame_field(frame, seconds)
        request = pb.TrackRequest(mode=pb.MODE_LIVE if self._live else None)
        while self._commands:
            request.commands.append(self._encoder.scaled(self._commands.popleft()))
        self._call.send(b"".join((request.SerializeToString(), *pixels)))

    def _receive(self) -> pb.Result:
        result = self._call.receive()
        if result.command_errors:
            raise errors.from_proto(result.error if result.HasField("error") else result.command_errors[0].error)
        return result

    def _estimates(self, result: pb.Result) -> dict[int, Estimate]:
        return {estimate.target: Estimate(estimate, self._encoder.scale) for estimate in result.estimates}


def _grey(image: common_pb2.Image) -> NDArray[np.uint8]:
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width)
