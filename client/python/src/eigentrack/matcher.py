"""Finding and classifying patterns in still images."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import grpc
import numpy as np
from numpy.typing import NDArray

from eigentrack import errors, messages
from eigentrack.call import Metadata
from eigentrack.messages import Order, Picture, Region
from eigentrack.v1 import matcher_pb2 as pb
from eigentrack.v1.matcher_pb2_grpc import MatcherServiceStub

_CHUNK_BYTES = 1 << 20

Example = Callable[[Order], pb.TrainRequest]
"""A training example, from `patch` or `labelled`. Its picture is read only when it is sent."""


def patch(picture: Picture, class_name: str = "") -> Example:
    """Returns an example that shows one pattern and nothing else."""
    return lambda order: pb.TrainRequest(patch=pb.Patch(image=messages.image(picture, order), class_name=class_name))


def labelled(picture: Picture, places: Iterable[Sequence[float]], class_names: Sequence[str] = ()) -> Example:
    """Returns a whole image with every occurrence marked, by an (x, y) centre or a region."""
    labels = [
        pb.Label(point=messages.points([place])[0]) if len(place) == 2 else pb.Label(region=messages.region(place))
        for place in places
    ]
    if class_names:
        for label, class_name in zip(labels, class_names, strict=True):
            label.class_name = class_name
    return lambda order: pb.TrainRequest(image=pb.LabelledImage(image=messages.image(picture, order), labels=labels))


class Matcher:
    """The matcher service; reached as Client.matcher."""

    def __init__(self, channel: grpc.Channel, metadata: Metadata, order: Order) -> None:
        self._stub, self._metadata, self._order = MatcherServiceStub(channel), metadata, order

    def find(
        self,
        scene: Picture,
        template: Picture | None = None,
        *,
        mask: Picture | None = None,
        model: str | None = None,
        angles: tuple[float, float] | None = None,
        scales: tuple[float, float] | None = None,
        region: Region | None = None,
        threshold: float | None = None,
        max_matches: int = 0,
    ) -> list[pb.Match]:
        """Returns the matches of a template or a stored model, best first; none if it is absent.

        angles (degrees clockwise) and scales (scene over template) are ranges to search.
        """
        request = self._search(scene, template, mask, model)
        request.MergeFrom(
            pb.FindRequest(
                angles=pb.Range(min=angles[0], max=angles[1]) if angles else None,
                scales=pb.Range(min=scales[0], max=scales[1]) if scales else None,
                region=None if region is None else messages.region(region),
                threshold=threshold,
                max_matches=max_matches,
            )
        )
        with errors.translated():
            return [match for part in self._stub.Find(request, metadata=self._metadata) for match in part.matches]

    def score_map(
        self, scene: Picture, template: Picture | None = None, *, mask: Picture | None = None, model: str | None = None
    ) -> tuple[NDArray[np.float32], pb.ScoreGrid]:
        """Returns the score at every place. Cell [j, i] is for the centre grid.origin + grid.step × (i, j)."""
        request = self._search(scene, template, mask, model)
        request.score_map = True
        with errors.translated():
            parts = list(self._stub.Find(request, metadata=self._metadata))
        grid = parts[0].grid
        scores = np.concatenate([np.array(part.scores, np.float32) for part in parts])
        return scores.reshape(grid.height, grid.width), grid

    def classify(self, picture: Picture, model: str, region: Region | None = None) -> list[pb.ClassScore]:
        """Returns the score of a patch, or of a region of a picture, for each class, best first."""
        request = pb.ClassifyRequest(
            image=messages.image(picture, self._order),
            model=model,
            region=None if region is None else messages.region(region),
        )
        with errors.translated():
            return list(self._stub.Classify(request, metadata=self._metadata).classes)

    def train(
        self,
        name: str,
        examples: Iterable[Example],
        options: pb.TrainOptions | None = None,
        *,
        replace: bool = False,
        progress: Callable[[str, float], object] | None = None,
    ) -> pb.ModelInfo:
        """Trains a model and stores it on the server. progress gets a stage and the share done."""
        if not name:
            raise ValueError("the model's name is empty; give the name to store it under")
        failures: list[Exception] = []

        def requests() -> Iterator[pb.TrainRequest]:
            yield pb.TrainRequest(start=pb.TrainStart(name=name, replace=replace, options=options))
            try:
                yield from (example(self._order) for example in examples)
            except Exception as failure:  # gRPC cancels the call, but hides the cause
                failures.append(failure)
                raise

        call = self._stub.Train(requests(), metadata=self._metadata)
        try:
            for response in call:
                if progress and response.HasField("progress"):
                    progress(response.progress.stage, response.progress.fraction)
        except grpc.RpcError as failure:
            raise (failures[0] if failures else errors.from_rpc(failure)) from None
        finally:
            call.cancel()  # stops training if the caller was interrupted
        model: pb.ModelInfo = response.model
        return model

    def models(self) -> list[pb.ModelInfo]:
        """Lists the stored models."""
        models: list[pb.ModelInfo] = []
        request = pb.ListModelsRequest()
        with errors.translated():
            while True:
                page = self._stub.ListModels(request, metadata=self._metadata)
                models += page.models
                if not page.next_page_token:
                    return models
                request.page_token = page.next_page_token

    def export_model(self, name: str) -> bytes:
        """Returns a stored model's file."""
        with errors.translated():
            parts = self._stub.ExportModel(pb.ExportModelRequest(name=name), metadata=self._metadata)
            return b"".join(part.chunk for part in parts)

    def import_model(self, name: str, file: bytes, *, replace: bool = False) -> pb.ModelInfo:
        """Stores a model's file."""
        parts = [pb.ImportModelRequest(name=name, replace=replace)]
        parts += (pb.ImportModelRequest(chunk=file[i : i + _CHUNK_BYTES]) for i in range(0, len(file), _CHUNK_BYTES))
        with errors.translated():
            model: pb.ModelInfo = self._stub.ImportModel(iter(parts), metadata=self._metadata).model
        return model

    def delete_model(self, name: str) -> None:
        """Removes a stored model."""
        with errors.translated():
            self._stub.DeleteModel(pb.DeleteModelRequest(name=name), metadata=self._metadata)

    def _search(
        self, scene: Picture, template: Picture | None, mask: Picture | None, model: str | None
    ) -> pb.FindRequest:
        if (template is None) == (model is None) or (template is None and mask is not None):
            raise ValueError("give either a template, with or without a mask, or a model")
        request = pb.FindRequest(scene=messages.image(scene, self._order), model=model)
        if template is not None:
            request.template.image.CopyFrom(messages.image(template, self._order))
        if mask is not None:
            request.template.mask.CopyFrom(messages.image(mask, self._order))
        return request
