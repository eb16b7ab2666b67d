"""Print cv2.imread's best time for the files named on standard input: seconds in colour, then in grey."""

import sys
import time

import cv2


def best_time(paths: list[str], flags: int, rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        for path in paths:
            if cv2.imread(path, flags) is None:
                sys.exit(f"cv2 cannot read {path}")
        times.append(time.perf_counter() - start)
    return min(times)


cv2.setNumThreads(1)
files = sys.stdin.read().splitlines()
print(*(best_time(files, flags, int(sys.argv[1])) for flags in (cv2.IMREAD_COLOR, cv2.IMREAD_GRAYSCALE)))
