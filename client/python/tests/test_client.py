"""Run by `go test ./client/interop`, which supplies the servers and the pictures."""

import glob
import os
import socket
import time
import unittest

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import eigentrack

FRAMES = [cv2.imread(path) for path in sorted(glob.glob("??.png"))]
BOX = tuple(map(int, os.environ["BOX"].split(",")))
CENTRE = (BOX[0] + BOX[2] / 2, BOX[1] + BOX[3] / 2)


def corners(client, frames=FRAMES, **options):
    with client, client.track(**options) as stream:
        stream.add(BOX)
        return np.array([stream.update(frame)[0].corners for frame in frames])


class Case(unittest.TestCase):
    def setUp(self):
        self.client = eigentrack.Client()
        self.addCleanup(self.client.close)

    def assert_refused(self, reason, call, *args, **options):
        with self.assertRaises(eigentrack.Error) as caught:
            call(*args, **options)
        self.assertEqual(caught.exception.reason, reason, caught.exception)
        return caught.exception


class Tracking(Case):
    @classmethod
    def setUpClass(cls):
        cls.expected = corners(eigentrack.Client())

    def test_array_layouts_and_files_agree(self):
        reversed_views = [frame[..., ::-1] for frame in FRAMES]
        with_alpha = [cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA) for frame in FRAMES]
        assert_array_equal(corners(eigentrack.Client(order="rgb"), reversed_views), self.expected)
        assert_array_equal(corners(eigentrack.Client(), with_alpha), self.expected)
        assert_array_equal(corners(eigentrack.Client(), sorted(glob.glob("??.png"))), self.expected)
        assert_allclose(corners(self.client, [frame[..., 1] for frame in FRAMES]), self.expected, atol=3)

    def test_reduced_jpegs_keep_the_callers_coordinates(self):
        with self.client.track(jpeg_quality=85, max_side=200) as stream:
            stream.add(BOX, points=[CENTRE])
            last = [stream.update(frame)[0] for frame in FRAMES][-1]
        assert_allclose(last.corners, self.expected[-1], atol=4)
        assert_allclose(last.points[0], last.corners.mean(axis=0), atol=1e-6)
        assert_allclose(last.affine @ (*CENTRE, 1), last.points[0], atol=1e-6)

    def test_follow_reports_a_bad_frame_and_can_be_left_early(self):
        with self.client.track() as stream:
            stream.add(BOX)
            results = [result for _, result in stream.follow([*FRAMES[:5], b"junk", *FRAMES[5:]])]
            self.assertEqual(results.pop(5).error.reason, "UNSUPPORTED_IMAGE")
            assert_array_equal([result.estimates[0].corners for result in results], self.expected)
            for _ in stream.follow(FRAMES[::-1]):
                break
            stream.remove(0)
            self.assertEqual(stream.update(FRAMES[0]), {})

    def test_a_live_stream_drops_frames_for_a_slow_reader(self):
        def camera():
            for i in range(100):
                yield FRAMES[i % len(FRAMES)]
                time.sleep(0.002)

        with self.client.track(live=True) as stream:
            stream.add(BOX)
            indices = []
            for frame, result in stream.follow(camera(), in_flight=2):
                self.assertIs(frame, FRAMES[result.index % len(FRAMES)])
                indices.append(result.index)
                time.sleep(0.1)
        self.assertEqual(indices, sorted(set(indices)))
        self.assertTrue(0 < len(indices) < 100)

    def test_commands(self):
        with self.client.track() as stream:
            stream.add(BOX)
            second = stream.add((20, 30, 50, 40, 10), eigentrack.TrackerConfig(preset="PRESET_PAPER", particles=50))
            self.assertEqual(list(stream.update(FRAMES[0])), [0, 1])
            stream.correct(second, (200, 30, 50, 40))
            stream.attach(second, [(210, 35)])
            estimate = stream.update(FRAMES[1])[second]
            assert_allclose((*estimate.box, *estimate.points[0]), (200, 30, 50, 40, 210, 35), atol=1e-3)
            self.assertGreater(stream.appearance(0)[0].std(), 0)

    def test_refusals_leave_the_stream_usable(self):
        with self.client.track() as stream:
            stream.add((10, 10, 0, 20))
            self.assertIn("width", self.assert_refused("INVALID_ARGUMENT", stream.update, FRAMES[0]).field)
            self.assertRaisesRegex(ValueError, "float64", stream.update, FRAMES[0] / 255)
            self.assertRaisesRegex(ValueError, "shape", stream.update, FRAMES[0].transpose(2, 0, 1))
            self.assertRaisesRegex(TypeError, "NoneType", stream.update, None)
            target = stream.add(BOX)
            assert_allclose(stream.update(FRAMES[0])[target].box, BOX)

    def test_an_idle_stream_carries_on(self):
        def pausing():
            yield from FRAMES[:8]
            time.sleep(1.6)
            yield from FRAMES[8:]

        client = eigentrack.Client(os.environ["IMPATIENT_SERVER"], pin="")
        assert_array_equal(corners(client, pausing()), self.expected)


class Connecting(Case):
    def test_certificates(self):
        mutual = os.environ["MUTUAL_SERVER"]
        corners(eigentrack.Client(pin="", ca="state/cert.pem"), FRAMES[:1])
        corners(eigentrack.Client(mutual, cert="client.pem", key="client.pem"), FRAMES[:1])
        self.assert_refused("UNAVAILABLE", corners, eigentrack.Client(mutual))
        self.assert_refused("UNAVAILABLE", corners, eigentrack.Client(pin="", ca="client.pem"))
        self.assert_refused("UNAUTHENTICATED", eigentrack.Client, pin="sha256:00")

    def test_a_wrong_token(self):
        self.assert_refused("UNAUTHENTICATED", corners, eigentrack.Client(token="wrong"))
        self.assert_refused("UNAUTHENTICATED", eigentrack.Client(token="").matcher.models)

    def test_no_server(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            client = eigentrack.Client(f"127.0.0.1:{unused.getsockname()[1]}", pin="")
            self.assertIn("eigentrack serve", str(self.assert_refused("UNAVAILABLE", corners, client)))


class Matching(Case):
    def test_score_map_peaks_at_the_match(self):
        scores, grid = self.client.matcher.score_map(FRAMES[0], "template.png")
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        assert_allclose((grid.origin.x + grid.step * column, grid.origin.y + grid.step * row), CENTRE, atol=grid.step)

    def test_a_models_life(self):
        matcher, options = self.client.matcher, eigentrack.TrainOptions(method="METHOD_MEAN_TEMPLATE")
        examples = [eigentrack.labelled(frame, [BOX], ["owl"]) for frame in (FRAMES[0], FRAMES[0] // 2)]
        self.assertEqual(matcher.train("first", examples, options).classes, ["owl"])
        self.assert_refused("ALREADY_EXISTS", matcher.train, "first", examples, options)
        with self.assertLogs("grpc"), self.assertRaises(FileNotFoundError):
            matcher.train("broken", [*examples, eigentrack.patch("missing.png")], options)
        matcher.import_model("second", matcher.export_model("first"))
        matcher.delete_model("first")
        self.assertEqual([model.name for model in matcher.models()], ["second"])
        match = matcher.find(FRAMES[0], model="second")[0]
        assert_allclose((match.x, match.y), CENTRE, atol=2)
        self.assertEqual(matcher.classify(FRAMES[0], "second", BOX)[0].class_name, "owl")
        self.assert_refused("NOT_FOUND", matcher.find, FRAMES[0], model="first")
