"""Turning untidy streams into rows on one time axis, a block at a time."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.data.manifest import StreamInfo
from surgical_autonomy.data.recording import BLOCK_ROWS, Integers, Stream
from surgical_autonomy.data.signals import POSE, TWIST, gap_limit, twists
from surgical_autonomy.task.geometry import Array

_FAR = 1e30
"""The time of the stand-ins before a stream's first sample and after its last."""
_QUATERNION = slice(3, 7)


class TidyStream:
    """A stream in strict time order, with its twists if it is of poses.

    Samples between two gaps form a run. `time`, `runs` and `values` are a window that moves along
    the stream. Times are seconds after `epoch`, and `values` has a row for each quantity.
    """

    def __init__(self, stream: Stream, epoch: int) -> None:
        self._stream, self._epoch = stream, epoch
        self._is_pose = stream.width == len(POSE)
        self.period = _usual_period(stream)
        self.samples = 0
        self.gaps: list[tuple[float, float]] = []
        self.finished = False
        self.time: Array = np.empty(0)
        self.runs: Integers = np.empty(0, np.int64)
        self.values: Array = np.empty((stream.width + self._is_pose * len(TWIST), 0))
        self._blocks = self._tidy_blocks()
        self.move_to(-_FAR)

    def info(self) -> StreamInfo:
        return StreamInfo(
            origin=self._stream.origin,
            samples=self.samples,
            dropped=self._stream.count - self.samples,
            rate=round(1 / self.period, 3),
            gaps=len(self.gaps),
        )

    def move_to(self, time: float) -> None:
        """Forget what is not needed after this time, and read ahead."""
        first = max(int(np.searchsorted(self.time, time, "right")) - 1, 0)
        self.time, self.runs = self.time[first:], self.runs[first:]
        self.values = self.values[:, first:]
        while len(self.time) <= BLOCK_ROWS // 2 + 1 and not self.finished:
            if (block := next(self._blocks, None)) is None:
                self.finished = True
                return
            known = max(len(self.time) - 1, 0)
            self.time = np.concatenate([self.time, block[0]])
            self.runs = np.concatenate([self.runs, block[1]])
            self.values = np.hstack([self.values, block[2]])
            self.samples += len(block[0])
            breaks = known + np.flatnonzero(np.diff(self.runs[known:]))
            self.gaps += zip(self.time[breaks], self.time[breaks + 1], strict=True)

    def at(self, time: Array) -> tuple[Integers, Array]:
        """The run and the values at each time: -1 and NaN in a gap or beyond the ends."""
        later = np.minimum(np.searchsorted(self.time, time), len(self.time) - 1)
        if np.array_equal(self.time[later], time):
            return self.runs[later], self.values.take(later, axis=1)
        earlier = np.maximum(later - 1, 0)
        since, until = time - self.time[earlier], self.time[later] - time
        inside = (self.runs[earlier] == self.runs[later]) & (since > 0) & (until >= 0)
        nearest = np.where(np.abs(since) < np.abs(until), earlier, later)
        # Streams are not sampled in step, so a run's end sample serves for just under a period.
        known = inside | (np.abs(self.time[nearest] - time) < 0.95 * self.period)
        share = np.where(inside, until / np.where(inside, since + until, 1), 0)
        values = self.values.take(np.where(inside, later, nearest), axis=1)
        values += (self.values.take(earlier, axis=1) - values) * share
        if self._is_pose:
            values[_QUATERNION] /= np.linalg.norm(values[_QUATERNION], axis=0)
        values[:, ~known] = np.nan
        return np.where(known, self.runs[nearest], -1), values

    def _tidy_blocks(self) -> Iterator[tuple[Array, Integers, Array]]:
        # Each sample is judged between its neighbours, so two are carried to the next block.
        stand_in = np.ones((1, self._stream.width))
        time, values, run = np.array([-_FAR]), stand_in, 0
        blocks = (((ns - self._epoch) / 1e9, rows) for ns, rows in self._stream.blocks())
        for new_time, new_values in chain(blocks, [(np.array([_FAR]), stand_in)]):
            if new_time[0] <= time[-1] or (np.diff(new_time) <= 0).any():
                new_time, first = np.unique(new_time, return_index=True)
                fresh = new_time > time[-1]
                new_time, new_values = new_time[fresh], new_values[first[fresh]]
            time = np.concatenate([time[-2:], new_time])
            values = np.asfortranarray(np.concatenate([values[-2:], new_values]))
            if len(time) < 3:
                continue
            joined = np.diff(time) <= gap_limit(self.period)
            runs = run + np.cumsum(~joined[:-1])
            run = runs[-1]
            quantities = (
                self._with_twists(time, values, joined) if self._is_pose else values[1:-1].T
            )
            kept = joined[:-1] | joined[1:]
            yield time[1:-1][kept], runs[kept], quantities.compress(kept, axis=1)

    @staticmethod
    def _with_twists(time: Array, poses: Array, joined: NDArray[np.bool_]) -> Array:
        """The inner poses and their twists. Makes the quaternions' signs continuous, in place."""
        quaternions = poses[:, _QUATERNION]
        flips = ((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0) & (time[:-1] > -_FAR)
        quaternions[1:] *= (1 - 2 * (np.cumsum(flips) % 2))[:, None]
        steps = twists(time, poses).T
        # A twist looks back, as a live one must. Only a run's first sample borrows the next one.
        return np.vstack([poses[1:-1].T, np.where(joined[:-1], steps[:, :-1], steps[:, 1:])])


def aligned(
    arms: list[TidyStream], streams: list[TidyStream]
) -> Iterator[tuple[Array, Integers, list[Array]]]:
    """Blocks of times, stretch numbers and each stream's values.

    The times are those of the fastest arm, and of another where that one is silent. A new stretch
    begins wherever any stream starts, stops or resumes.
    """
    # Rounded, so that jitter does not decide between arms of the same rate.
    lead, *others = sorted(arms, key=lambda arm: round(np.log2(arm.period / arms[0].period) * 4))
    done, stretch = -_FAR, -1
    last_runs = np.full((len(streams), 1), -2)
    while done < _FAR:
        horizon = min((stream.time[-1] for stream in streams if not stream.finished), default=_FAR)
        time = lead.time[(lead.time > done) & (lead.time <= horizon)]
        for other in others:
            own = other.time[(other.time > done) & (other.time <= horizon)]
            time = np.union1d(time, own[lead.at(own)[0] < 0])
        if len(time):
            runs, values = zip(*(stream.at(time) for stream in streams), strict=True)
            every_run = np.hstack([last_runs, np.array(runs)])
            stretches = stretch + np.cumsum(np.diff(every_run).any(axis=0))
            last_runs, stretch = every_run[:, -1:], stretches[-1]
            yield time, stretches, list(values)
        done = horizon
        for stream in streams:
            stream.move_to(done)


def _usual_period(stream: Stream) -> float:
    medians: list[float] = []
    weights = []
    for nanoseconds, _ in stream.blocks():
        steps: Array = np.diff(np.sort(nanoseconds)).astype(float)
        if len(steps := steps[steps > 0]):
            medians.append(np.median(steps).item() / 1e9)
            weights.append(1 + len(steps) // 256)
    return float(np.median(np.repeat(medians, weights))) if medians else 1.0
