"""Time OpenCV on one thread: print the best of several runs, in seconds, and save the map.

Arguments: the scene, a template (.png) or a PCA model (.etmodel), the number of runs, and a file for the map.
"""

import json
import struct
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np


def template_map(scene: np.ndarray, path: str) -> Callable[[], np.ndarray]:
    template = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    return lambda: cv2.matchTemplate(scene, template, cv2.TM_CCOEFF_NORMED)


def pca_map(scene: np.ndarray, path: str) -> Callable[[], np.ndarray]:
    """The combined distance's score, from one correlation a filter and two box filters."""
    file = Path(path).read_bytes()
    (length,) = struct.unpack_from("<I", file, 12)
    header = json.loads(file[16 : 16 + length])
    (width, height), head = header["window"], header["subspace"]
    space = head["subspaces"][0]
    filters = np.frombuffer(file[16 + length : -32], "<f4").reshape(-1, height, width)
    valid = np.s_[: scene.shape[0] - height + 1, : scene.shape[1] - width + 1]

    def run() -> np.ndarray:
        pixels = scene.astype(np.float32) - 128
        box = {"ksize": (width, height), "anchor": (0, 0), "normalize": False}
        sums = cv2.boxFilter(pixels, cv2.CV_64F, **box)[valid]
        squares = cv2.sqrBoxFilter(pixels, cv2.CV_64F, **box)[valid]
        energy = (squares - sums * sums / (width * height)).astype(np.float32)
        weights = 1 / cv2.sqrt(np.maximum(energy, 0.25))
        external = cv2.matchTemplate(pixels, filters[0], cv2.TM_CCORR) * weights * -2 + (1 + space["energy"])
        internal = np.zeros_like(external)
        for basis, centre, weight in zip(filters[1:], space["centre"], space["weights"], strict=True):
            squared = np.square(cv2.matchTemplate(pixels, basis, cv2.TM_CCORR) * weights - centre)
            external -= squared
            cv2.scaleAdd(squared, weight, internal, internal)
        distance = cv2.sqrt(np.maximum(external / head["external"], internal / head["internal"]))
        return np.asarray(1 / (1 + distance))

    return run


def main(scene_path: str, pattern: str, runs: str, output: str) -> None:
    cv2.setNumThreads(1)
    make = template_map if pattern.endswith(".png") else pca_map
    run = make(cv2.imread(scene_path, cv2.IMREAD_GRAYSCALE), pattern)
    run().astype("<f4").tofile(output)
    times = []
    for _ in range(int(runs)):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    print(min(times))


main(*sys.argv[1:])
