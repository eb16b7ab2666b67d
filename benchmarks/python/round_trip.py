"""Times `update` on NumPy frames. The argument is the eigentrack binary; standard input lists the clips."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import cv2

import eigentrack

COLUMNS = ["ours", "ours CPU", "tracking", "CSRT", "CSRT CPU", "CSRT/ours", "by CPU"]


def cpu_seconds(server: int) -> float:
    """Returns the CPU time used so far by this process and the server."""
    threads = Path(f"/proc/{server}/task").glob("*/schedstat")
    return time.process_time() + sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def follow(tracker: Any, frames: list[Any], box: list[int], server: int) -> list[float]:
    """Returns the elapsed, CPU and reported tracking time, in ms a frame."""
    tracker.init(frames[0], tuple(box))
    estimates = []
    cpu, start = cpu_seconds(server), time.perf_counter()
    for frame in frames[1:]:
        tracker.update(frame)
        estimates.append(getattr(tracker, "estimate", None))
    elapsed, cpu = time.perf_counter() - start, cpu_seconds(server) - cpu
    tracking = sum(estimate.track_ms for estimate in estimates if estimate) / 1000
    return [1000 * seconds / len(estimates) for seconds in (elapsed, cpu, tracking)]


def show(label: str, figures: list[float]) -> None:
    print(f"{label:<24}" + "".join(f"{figure:>11.2f}" for figure in figures))


def measure(client: eigentrack.Client, server: int) -> None:
    print("ms a frame from BGR arrays. Python and the server share one core, and CPU time counts both.")
    print(f"{'clip':<24}" + "".join(f"{column:>11}" for column in COLUMNS))
    rows = []
    for clip in json.load(sys.stdin):
        frames = [cv2.imread(path) for path in clip["files"]]
        ours = follow(eigentrack.TrackerEigen(client), frames, clip["box"], server)
        peer = follow(cv2.TrackerCSRT_create(), frames, clip["box"], server)
        rows.append([*ours, peer[0], peer[1], peer[0] / ours[0], peer[1] / ours[1]])
        show(f"{clip['name']} {frames[0].shape[1]}×{frames[0].shape[0]}", rows[-1])
    show("geometric mean", [statistics.geometric_mean(column) for column in zip(*rows, strict=True)])


def main() -> None:
    cv2.setNumThreads(1)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the server and gRPC's threads inherit it
    command = [sys.argv[1], "serve", "--listen", "127.0.0.1:0", "--log-level", "error"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stdout or () if "--server" in line).split()[-1]
            with eigentrack.Client(address) as client:
                measure(client, server.pid)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
