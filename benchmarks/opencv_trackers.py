"""Run OpenCV's trackers on one thread, for the benchmark driver.

Standard input is a JSON request: "files", "box" and "trackers". Standard output is one
line of JSON with CPU times and boxes, followed by the BGR pixels that the trackers saw.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import cv2

MAKERS: dict[str, Callable[[], Any]] = {
    "CSRT": cv2.TrackerCSRT_create,
    "KCF": cv2.TrackerKCF_create,
    "MOSSE": cv2.legacy.TrackerMOSSE_create,
}


def follow(name: str, frames: list[Any], start: list[float]) -> dict[str, list[Any]]:
    """Return the nanoseconds and box for each frame. A tracker that fails keeps its last box."""
    box = tuple(round(value) for value in start)
    tracker = MAKERS[name]()
    tracker.init(frames[0], box)
    times, boxes = [0], [box]
    for frame in frames[1:]:
        began = time.process_time_ns()
        found, moved = tracker.update(frame)
        times.append(time.process_time_ns() - began)
        box = moved if found else box
        boxes.append(box)
    return {"times": times, "boxes": boxes}


def main() -> None:
    cv2.setNumThreads(1)
    request = json.load(sys.stdin)
    began = time.process_time_ns()
    frames = [cv2.imread(path) for path in request["files"]]
    read = (time.process_time_ns() - began) // len(frames)
    height, width = frames[0].shape[:2]
    runs = {name: follow(name, frames, request["box"]) for name in request["trackers"]}
    reply = {"version": cv2.__version__, "width": width, "height": height, "read": read, "runs": runs}
    print(json.dumps(reply), flush=True)
    for frame in frames:
        sys.stdout.buffer.write(frame.data)


if __name__ == "__main__":
    main()
