"""From what was seen and how the arms moved, to the steps of an execution."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.workflows.axioms.executions import Step, penalty_for
from surgical_autonomy.workflows.labelling.boundaries import Label, delimit
from surgical_autonomy.workflows.labelling.effects import DOUBTFUL, Sighting, find_effects
from surgical_autonomy.workflows.labelling.states import states_of
from surgical_autonomy.workflows.labelling.tracks import Track, make_track, with_encodings
from surgical_autonomy.workflows.motion.loading import load_gallery, load_model

_BLIND_SECONDS = 0.5
"""A longer wait for a frame may hide an action."""
_DISCOUNT = 0.6
_MOST_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Watched:
    """A demonstration after perception. Times are seconds from the start of the recording."""

    board: Board
    robot: Robot
    seen: Sequence[Sighting]
    arms: dict[str, Array]
    """Rows of time, position, quaternion and jaw angle, in each arm's base frame."""
    origin: float = 0.0
    """The arms' stamp at the start of the recording."""


class Labeller:
    """None stands for the shipped model or gallery. `encodings=False` is for comparison."""

    def __init__(
        self, model: Path | None = None, gallery: Path | None = None, *, encodings: bool = True
    ) -> None:
        self._model, self._shipped, self._encodings = load_model(model), model is None, encodings
        if (examples := load_gallery(self._model, gallery)) is None:
            raise InputError(f"{model}: needs its gallery too; make one with `motion gallery`")
        self._gallery = examples

    def steps(self, watched: Watched, source: str = "") -> tuple[Step, ...]:
        seen, labels = watched.seen, self._labels(watched)
        times = np.array([frame.time for frame in seen])
        gaps = np.column_stack([times[:-1], times[1:]])[np.diff(times) > _BLIND_SECONDS]
        steps = []
        for label, state, expected in states_of(labels, seen, watched.board):
            unseen = ((gaps[:, 0] < label.effect.time) & (gaps[:, 1] > label.start)).any()
            doubts = int(unseen) + (not expected)
            confidence = min(round(label.confidence * _DISCOUNT**doubts, 2), _MOST_CONFIDENCE)
            steps.append(
                Step(
                    state,
                    label.effect.action,
                    "failed" if label.effect.failed else "succeeded",
                    penalty=penalty_for(confidence),
                    time=round(label.start, 2),
                    place=f"{source}, at {label.start:.1f} s",
                    end=round(label.finish, 2),
                    confidence=confidence,
                )
            )
        return tuple(steps)

    def _labels(self, watched: Watched) -> list[Label]:
        tracks = {arm: self._track(arm, watched) for arm in ARMS}
        labels: list[Label] = []
        latest: dict[str, int] = {}
        since: dict[str | None, float] = {}
        for effect in find_effects(watched.seen, tracks, watched.board):
            arm = effect.action.args[0]
            # A hand may set off for a ring that is still on its way, and closes as it arrives.
            reaches = effect.action.name == "move" and effect.action.args[1] == "ring"
            waits = [arm] if reaches or not effect.ring else [arm, effect.ring]
            label = delimit(effect, max(since.get(each, 0.0) for each in waits), tracks[arm])
            if effect.chance <= DOUBTFUL and label.confidence < 0.5:
                continue
            if arm in latest:
                before = labels[latest[arm]]
                end, finish = min(before.end, label.start), min(before.finish, label.start)
                labels[latest[arm]] = replace(before, end=end, finish=finish)
            latest[arm] = len(labels)
            labels.append(label)
            since |= dict.fromkeys(waits, label.start if reaches else label.end)
        return labels

    def _track(self, arm: str, watched: Watched) -> Track:
        first, last, rate = watched.seen[0].time, watched.seen[-1].time, self._model.recipe.rate
        time = first + np.arange(round((last - first) * rate) + 3) / rate
        track = make_track(arm, watched.arms[arm], time, watched.robot)
        if not self._encodings:
            return track
        return with_encodings(
            track, watched.robot, self._model, self._gallery, upright=self._shipped
        )
