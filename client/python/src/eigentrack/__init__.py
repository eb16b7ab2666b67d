"""Client for the eigentrack video tracking and template matching server."""

from eigentrack.client import Client
from eigentrack.errors import Error
from eigentrack.matcher import Matcher, labelled, patch
from eigentrack.opencv import TrackerEigen, TrackerEigen_create
from eigentrack.results import Estimate, Result
from eigentrack.stream import Stream
from eigentrack.v1.matcher_pb2 import Match, ModelInfo, TrainOptions
from eigentrack.v1.tracker_pb2 import TrackerConfig

__all__ = [
    "Client",
    "Error",
    "Estimate",
    "Match",
    "Matcher",
    "ModelInfo",
    "Result",
    "Stream",
    "TrackerConfig",
    "TrackerEigen",
    "TrackerEigen_create",
    "TrainOptions",
    "labelled",
    "patch",
]
