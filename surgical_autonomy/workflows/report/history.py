"""What happened in a recording, read in one pass. Times are seconds of ROS time."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from surgical_autonomy.data.activities import action_segments
from surgical_autonomy.data.importers.arm_messages import stamps_and_values
from surgical_autonomy.data.recording import setbacks
from surgical_autonomy.data.storage.records import Batch, Topic
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.channel import Channel, time_of
from surgical_autonomy.messages.motion import ACTIVITY_SCORES, ActivityScores
from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import timed_spans
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.values import ActionStatus, AdoptedPlan, Score, TaskStatus
from surgical_autonomy.workflows.axioms.executions import Step
from surgical_autonomy.workflows.replay import RecordedRun

GAP_SECONDS = 1.0
"""A stream that is silent for longer is shown as missing."""
_POSE_PERIOD = 0.05
_MAX_DELAY = 60.0


def trusted_time(stamp: float, receipt: int) -> float:
    """A message's stamp, unless that is from another clock than the recorder's."""
    return stamp if abs(stamp - receipt / 1e9) < _MAX_DELAY else receipt / 1e9


class History:
    def __init__(self, run: RecordedRun) -> None:
        self.start, self.end = math.inf, -math.inf
        self.statuses: list[TaskStatus] = []
        """Each that differs from the one before."""
        self.plans: list[AdoptedPlan] = []
        self.action_statuses: list[ActionStatus] = []
        self._errand_statuses: list[ActionStatus] = []
        self.score: Score | None = None
        self.fluents: dict[str, list[list[float]]] = defaultdict(list)
        """The start and end of each span in which a fluent held."""
        self.perceived: list[list[float]] = []
        """The spans in which fluents came."""
        self.activities: list[ActivityScores] = []
        self.clock_went_back = False
        self._run = run
        self._holding: set[str] = set()
        self._poses: dict[str, list[Array]] = {arm: [np.empty((0, 8))] for arm in ARMS}
        self._read()
        if self.start > self.end:
            self.start = self.end = 0.0
        self.loss = run.bag.loss
        self.actions, self.errands = (
            action_segments((each.time, each.id, each.action, each.state.value) for each in kind)
            for kind in (self.action_statuses, self._errand_statuses)
        )
        self.labels: Sequence[Step] = ()
        """Of a demonstration. Their times count from `start`."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def label_spans(self) -> list[tuple[Step, Atom, float, float]]:
        return timed_spans(self.labels, self.seconds)

    def poses(self, arm: str) -> Array:
        """Rows of time, position and quaternion as the arm published them, at up to 20 Hz."""
        return _thinned(np.concatenate(self._poses[arm]))

    def _read(self) -> None:
        run = self._run
        arms = {run.full_name(arm.measured.pose): name for name, arm in run.arms.items()}
        listeners: dict[Channel[Any], Any] = {
            topics.TASK_STATUS: self._add_status,
            topics.PLAN: self.plans.append,
            topics.ACTION_STATUS: self.action_statuses.append,
            topics.ERRAND_STATUS: self._errand_statuses.append,
            topics.SCORE: self._add_score,
            topics.FLUENTS: None,
            ACTIVITY_SCORES: self.activities.append,
        }
        # The info of a camera that sends none is written once, and says nothing about time.
        listeners |= {} if run.camera.lens else {run.camera.info: None}
        events = {run.full_name(channel): channel for channel in listeners}
        latest = 0
        for channels, batch in run.bag.batches([*arms, *events]):
            self.clock_went_back |= bool(setbacks(batch.nanoseconds, latest).any())
            latest = int(batch.nanoseconds[-1])
            for key, topic in channels.items():
                if topic.name in arms:
                    self._add_poses(arms[topic.name], topic, batch.only([key]))
                    continue
                channel = events[topic.name]
                for _, receipt, raw in batch.only([key]):
                    message = run.bag.decode(topic.name, raw)
                    time = trusted_time(time_of(message), receipt)
                    self._include(time)
                    if channel is topics.FLUENTS:
                        self._add_fluents(time, set(message.fluents))
                    elif listener := listeners[channel]:
                        listener(replace(self._value(channel, message), time=time))

    def _value(self, channel: Channel[Any], message: Any) -> Any:
        try:
            return channel.decode(message)
        except ValueError as error:
            raise InputError(f"{self._run.bag.path}: {channel.topic}: {error}") from error

    def _include(self, time: float) -> None:
        # A node says zero until it has heard the simulator's clock.
        if time > 0:
            self.start, self.end = min(self.start, time), max(self.end, time)

    def _add_status(self, status: TaskStatus) -> None:
        if not self.statuses or not status.says_the_same_as(self.statuses[-1]):
            self.statuses.append(status)

    def _add_score(self, score: Score) -> None:
        self.score = score

    def _add_fluents(self, time: float, fluents: set[str]) -> None:
        if self.perceived and time <= self.perceived[-1][1]:
            return
        if not self.perceived or time - self.perceived[-1][1] > GAP_SECONDS:
            self.perceived.append([time, time])
            self._holding = set()
        self.perceived[-1][1] = time
        for fluent in self._holding:
            self.fluents[fluent][-1][1] = time
        for fluent in fluents - self._holding:
            self.fluents[fluent].append([time, time])
        self._holding = fluents

    def _add_poses(self, arm: str, topic: Topic, batch: Batch) -> None:
        stamps, values = stamps_and_values(topic, batch)
        # A dVRK marks an invalid sample with a zero stamp.
        valid = (stamps > 0) & np.isfinite(values).all(axis=1) & values[:, 3:].any(axis=1)
        if valid.any():
            rows = _thinned(np.column_stack([stamps / 1e9, values])[valid])
            first = np.argmax(valid)
            stamp = stamps[first] / 1e9
            # One shift for all, because receipt times jitter too much to give speeds.
            rows[:, 0] += trusted_time(stamp, int(batch.nanoseconds[first])) - stamp
            self._poses[arm].append(rows)
            self._include(float(rows[0, 0]))
            self._include(float(rows[-1, 0]))


def _thinned(rows: Array) -> Array:
    _, first_in_period = np.unique(rows[:, 0] // _POSE_PERIOD, return_index=True)
    return rows[first_in_period]
