"""Usage: python track.py X,Y,W,H IMAGE..."""

import sys

import cv2

import eigentrack

with eigentrack.Client() as client, client.track() as stream:
    target = stream.add([float(value) for value in sys.argv[1].split(",")])
    for path in sys.argv[2:]:
        estimate = stream.update(cv2.imread(path))[target]
        print(estimate.state, *estimate.affine.flat)
