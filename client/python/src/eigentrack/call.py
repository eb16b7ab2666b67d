"""The Track call: requests in, results out, carried over an idle timeout or a replica's shutdown."""

import queue
import threading
from collections import deque

import grpc

from eigentrack import errors
from eigentrack.v1 import tracker_pb2

Metadata = tuple[tuple[str, str], ...]

_METHOD = f"/{tracker_pb2.DESCRIPTOR.services_by_name['TrackerService'].full_name}/Track"


class TrackCall:
    """One thread may send while another receives."""

    def __init__(self, channel: grpc.Channel, metadata: Metadata) -> None:
        # Unlike the generated stub's, this call takes requests that are serialised already.
        self._start = channel.stream_stream(_METHOD, response_deserializer=tracker_pb2.TrackResponse.FromString)
        self._metadata = metadata
        self._lock = threading.Lock()
        self._unanswered: deque[bytes] = deque()
        self._open([])

    def _open(self, snapshot: list[tracker_pb2.SnapshotChunk]) -> None:
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        for chunk in snapshot:
            self._requests.put(tracker_pb2.TrackRequest(resume=chunk).SerializeToString())
        for request in self._unanswered:
            self._requests.put(request)
        self._responses = self._start(iter(self._requests.get, None), metadata=self._metadata)

    def send(self, request: bytes) -> None:
        """Queues a serialised request that holds a frame or commands."""
        with self._lock:
            self._unanswered.append(request)
            self._requests.put(request)

    def receive(self) -> tracker_pb2.Result:
        """Returns the result of the oldest unanswered request."""
        snapshot: list[tracker_pb2.SnapshotChunk] = []
        while True:
            try:
                response: tracker_pb2.TrackResponse = next(self._responses)
            except grpc.RpcError as failure:
                if not (snapshot and snapshot[-1].last):
                    raise errors.from_rpc(failure) from None
                with self._lock:  # the server handed the stream over before ending it
                    self._requests.put(None)
                    self._open(snapshot)
                snapshot = []
                continue
            if response.HasField("result"):
                with self._lock:
                    self._unanswered.popleft()
                return response.result
            snapshot.append(response.snapshot)

    def drain(self) -> None:
        """Discards the results that an interrupted caller left unread."""
        while self._unanswered:
            self.receive()

    def close(self) -> None:
        """Ends the call, and gRPC's thread that waits for requests."""
        self._responses.cancel()
        self._requests.put(None)
