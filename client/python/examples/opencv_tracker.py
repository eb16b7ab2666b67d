"""Usage: python opencv_tracker.py VIDEO X Y W H"""

import sys

import cv2

import eigentrack

video = cv2.VideoCapture(sys.argv[1])
ok, frame = video.read()

tracker = eigentrack.TrackerEigen_create()  # was cv2.TrackerCSRT_create()
tracker.init(frame, tuple(map(int, sys.argv[2:])))
while True:
    ok, frame = video.read()
    if not ok:
        break
    held, box = tracker.update(frame)
    print(*box if held else ["lost"])
