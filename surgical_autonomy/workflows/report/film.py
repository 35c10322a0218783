"""A recording's colour frames as one video, with the overlay, on the timeline's clock."""

import math
from bisect import bisect_right
from collections import deque
from contextlib import closing
from io import BytesIO
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.channel import time_of
from surgical_autonomy.messages.lens import rectified
from surgical_autonomy.perception.overlay import draw_overlay
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.values import CameraFrame, Intrinsics, Scene
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.report.history import GAP_SECONDS, History, trusted_time
from surgical_autonomy.workflows.video import VideoWriter

MAX_FRAMES = 3600
MAX_BYTES = 20_000_000
_MAX_RATE = 15
_MAX_WIDTH = 960
_MAX_LAG = 60
"""How many frames may wait for their scene, and how many scenes for their frame."""
_MAX_SCENE_AGE = 0.5
_SAME_TIME = 1e-3
_NO_DEPTH = np.empty((0, 0), np.uint16)


class Film(NamedTuple):
    mp4: bytes
    """Empty if the bag has no frames."""
    first_frame: float
    """In seconds from the start."""
    period: float | None
    """The seconds between frames, if the recording is too long to show all."""
    damaged: int


def make_film(run: RecordedRun, history: History) -> Film:
    period = max(1 / _MAX_RATE, history.seconds / MAX_FRAMES)
    stream = BytesIO()
    limit = MAX_BYTES / max(history.seconds, 10)
    with closing(VideoWriter(stream, 1 / period, max_bytes_per_second=limit)) as writer:
        editor = _Editor(run, history, writer, period)
        editor.play()
    shown = editor.first_frame is not None
    return Film(
        stream.getvalue() if shown else b"",
        editor.first_frame or 0.0,
        period if period > 1 / _MAX_RATE and editor.skipped else None,
        editor.damaged,
    )


class _Editor:
    """Frames and scenes stay encoded until they are known to be shown."""

    def __init__(
        self, run: RecordedRun, history: History, writer: VideoWriter, period: float
    ) -> None:
        self.first_frame: float | None = None
        self.skipped = self.damaged = 0
        self._run, self._history, self._writer, self._period = run, history, writer, period
        self._frames: deque[tuple[float, float, Any]] = deque()
        self._scenes: deque[Any] = deque(maxlen=2 * _MAX_LAG)
        self._lens: Intrinsics | None = run.camera.lens
        self._labels = history.label_spans()
        self._last_time, self._last_slot = 0.0, -1
        self._last_image: NDArray[np.uint8] | None = None

    def play(self) -> None:
        run = self._run
        colour, info = run.full_name(run.camera.colour), run.full_name(run.camera.info)
        for topic, receipt, raw in run.bag.messages([colour, info, run.full_name(topics.SCENE)]):
            message = run.bag.decode(topic, raw)
            if topic == colour:
                self._add_frame(trusted_time(time_of(message), receipt), message)
            elif topic == info:
                self._lens = run.camera.info.decode(message)[1]
            else:
                self._scenes.append(message)
            while self._frames and (len(self._frames) > _MAX_LAG or self._has_scene()):
                self._show(*self._frames.popleft())
        while self._frames:
            self._show(*self._frames.popleft())
        if self._last_image is not None:
            end = self._history.seconds
            self._writer.add(end, self._bridge(self._last_time, end, self._last_image))

    def _add_frame(self, time: float, message: Any) -> None:
        seconds = max(time - self._history.start, 0.0)
        slot = math.floor((seconds + _SAME_TIME) / self._period)
        after_gap = seconds - self._last_time > GAP_SECONDS
        if slot > self._last_slot or after_gap:
            self._frames.append((self._last_time, seconds, message))
            self._last_slot = slot
        else:
            self.skipped += 1
        self._last_time = max(self._last_time, seconds)

    def _has_scene(self) -> bool:
        stamp = time_of(self._frames[0][2])
        return bool(self._scenes) and time_of(self._scenes[-1]) > stamp - _SAME_TIME

    def _show(self, previous: float, seconds: float, message: Any) -> None:
        try:
            image = self._overlaid(*self._run.camera.colour.decode(message), seconds)
        except InputError:
            self.damaged += 1
            return
        if self._last_image is None:
            self.first_frame = seconds
            self._writer.add(0.0, _blank(image) if seconds > GAP_SECONDS else image)
        else:
            self._bridge(previous, seconds, image)
        self._writer.add(seconds, image)
        self._last_image = image

    def _bridge(self, since: float, until: float, image: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Keep an old frame from standing in for a gap. Returns what shows at `until`."""
        if until - since <= GAP_SECONDS:
            return image
        self._writer.add(since + GAP_SECONDS / 2, blank := _blank(image))
        return blank

    def _overlaid(self, stamp: float, image: NDArray[Any], seconds: float) -> NDArray[np.uint8]:
        if self._lens:
            # Perception works on rectified frames, so the overlay fits only those.
            no_depth = np.zeros(image.shape[:2], np.uint16)
            image = rectified(CameraFrame(stamp, image, no_depth, self._lens)).colour
        scale = min(_MAX_WIDTH / image.shape[1], 1.0)
        if scale < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if self._lens is None:
            return image
        fx, fy, cx, cy = (scale * part for part in self._lens[2:6])
        lens = Intrinsics(image.shape[1], len(image), fx, fy, cx, cy)
        scene = Scene(stamp, {}, {})
        for message in reversed(self._scenes):
            if -_SAME_TIME < stamp - time_of(message) < _MAX_SCENE_AGE:
                scene = topics.SCENE.decode(message)
                break
        statuses, time = self._history.statuses, self._history.start + seconds + _SAME_TIME
        reached = bisect_right(statuses, time, key=lambda status: status.time)
        labels = [str(action) for _, action, start, end in self._labels if start <= seconds < end]
        return draw_overlay(
            CameraFrame(stamp, image, _NO_DEPTH, lens),
            scene,
            self._run.board,
            self._run.robot.camera.board_from_camera,
            statuses[reached - 1].captions() if reached else labels,
        )


def _blank(like: NDArray[np.uint8]) -> NDArray[np.uint8]:
    image = np.full_like(like, 60)
    font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
    cv2.putText(image, "no camera frame", (20, 40), font, 0.7, white, 1, cv2.LINE_AA)
    return image
