"""Encodings, activity scores and surprise from arm states as they arrive. It needs no PyTorch."""

import math
import statistics
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.data.signals import SIGNALS, TWIST, gap_limit, twists
from surgical_autonomy.motion.model import SURPRISE_FRAMES
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.values import ArmState
from surgical_autonomy.workflows.motion.cues import with_cues
from surgical_autonomy.workflows.motion.frames import SIMULTANEOUS
from surgical_autonomy.workflows.motion.loading import load_gallery, load_model

PATIENCE = 1.0
"""An arm that is this many seconds behind the other has stopped, and is no longer waited for."""
_WILD = 1e3
_ABSENT = np.full(len(TWIST) + 1, np.nan)


@dataclass(frozen=True)
class MotionSample:
    time: float
    encoding: NDArray[np.float32]
    scores: dict[str, float]
    """From 0 to 1 for each activity of the gallery."""
    surprise: float
    """How unlikely the latest five frames were, in nats a signal. At least 0."""


class LiveEncoder:
    """None stands for the shipped model or gallery. Another model alone gives no scores."""

    def __init__(self, model: Path | None = None, gallery: Path | None = None) -> None:
        self._model = load_model(model)
        recipe = self._model.recipe
        if recipe.reconstructs:
            raise InputError(f"{model}: a baseline that predicts no future, so it cannot run live")
        self._gallery = load_gallery(self._model, gallery)
        self.activities = self._gallery.activities if self._gallery else ()
        examples = f"gallery {self._gallery.fingerprint}" if self._gallery else "no gallery"
        self.description = (
            f"model {self._model.fingerprint} ({recipe.network}, {recipe.rate:g} Hz), {examples}"
        )
        self._columns = [SIGNALS.index(name) for name in self._model.signals]
        self._history: deque[Array] = deque(maxlen=recipe.past + SURPRISE_FRAMES)
        self._restart()

    def _restart(self) -> None:
        self._arms = {arm: _ArmFrames(self._model.recipe.rate) for arm in ARMS}
        self._began, self._index = math.inf, -math.inf

    def add(self, arm: str, state: ArmState) -> list[MotionSample]:
        """The samples that this state completes: one for each frame that both arms have passed."""
        if arm not in self._arms:
            raise InputError(f"no arm '{arm}'; expected one of: {', '.join(ARMS)}")
        if not math.isfinite(state.time):
            return []
        if state.time < self._arms[arm].time - PATIENCE:
            # The dVRK stamps an invalid sample with zero. Anything else is a clock set back.
            if state.time == 0:
                return []
            self._restart()
        self._arms[arm].add(state)
        self._began = min(self._began, state.time)
        times = [max(each.time, self._began) for each in self._arms.values()]
        passed = min(time for time in times if time >= max(times) - PATIENCE)
        last = math.floor((passed + SIMULTANEOUS) * self._model.recipe.rate)
        due = {index for each in self._arms.values() for index in each.frames if index <= last}
        return [sample for index in sorted(due) if (sample := self._sample(index))]

    def _sample(self, index: int) -> MotionSample | None:
        rows = [each.frames.pop(index, _ABSENT) for each in self._arms.values()]
        frame = np.concatenate(rows).astype(np.float32)
        absent = np.isnan(frame)
        if index <= self._index or absent[self._columns].all():
            return None
        if index > self._index + 1 or (absent != np.isnan(self._history[-1])).any():
            self._history.clear()
        self._index = index
        self._history.append(frame)
        history = np.array(self._history)
        encoding, surprise = self._model.latest(history[:, self._columns])
        features = with_cues(encoding[None], history)
        scores = self._gallery.scores(features)[0].tolist() if self._gallery else []
        named = dict(zip(self.activities, scores, strict=True))
        time = index / self._model.recipe.rate
        return MotionSample(time, encoding.astype(np.float32), named, surprise)


class _ArmFrames:
    """One arm's half of each frame, made as `frames.runs_of` makes it."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self.time = -math.inf
        self.frames: dict[int, Array] = {}
        self._periods: deque[float] = deque(maxlen=15)
        self._last: ArmState | None = None
        self._held: ArmState | None = None
        self._frame: Array | None = None
        self._next = 0

    def add(self, state: ArmState) -> None:
        pose, silence = state.base_from_tool, state.time - self.time
        is_sane = abs(pose.position.sum() + pose.rotation.sum()) < _WILD
        if silence <= 0 or not is_sane or abs(state.jaw) > _WILD:
            return
        if self._last is None or self._is_gap(silence):
            self._last = self._held = self._frame = None
            self._next = math.ceil((state.time - SIMULTANEOUS) * self._rate)
        while (due := self._next / self._rate) <= state.time + SIMULTANEOUS:
            self._hold(self._last if self._last and state.time > due + SIMULTANEOUS else state)
            if self._frame is not None:
                self.frames[self._next] = self._frame
            self._next += 1
        if math.isfinite(silence):
            self._periods.append(silence)
        self._last, self.time = state, state.time

    def _is_gap(self, silence: float) -> bool:
        if silence <= gap_limit(0):
            return False
        return silence > gap_limit(statistics.median(self._periods or [silence]))

    def _hold(self, state: ArmState) -> None:
        if self._held and self._held is not state:
            poses = [each.base_from_tool for each in (self._held, state)]
            rows = np.array([[*pose.position, *pose.quaternion()] for pose in poses])
            self._frame = np.append(
                twists(np.array([self._held.time, state.time]), rows), state.jaw
            )
        self._held = state
