"""Importing the arms' motion, and our own action labels, from a bag."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from surgical_autonomy.data.activities import action_segments
from surgical_autonomy.data.bag_reader import BagReader
from surgical_autonomy.data.importers.arm_messages import stamps_and_values
from surgical_autonomy.data.importers.arm_topics import choose_arms, jaw_topic, pose_topic
from surgical_autonomy.data.recording import Recording, Stream, setbacks
from surgical_autonomy.data.signals import POSE
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.errors import InputError

ACTION_STATUS = "surgical_autonomy/msg/ActionStatus"


def read_bag(path: Path, recording: Recording, arms: Sequence[str] = ()) -> None:
    with BagReader(path) as bag:
        if not bag.topics and bag.loss:
            raise InputError(f"{bag.loss}; no whole message is left")
        namespaces, recording.notes = choose_arms(str(path), bag.topics, arms)
        streams = {}
        for arm, namespace in namespaces.items():
            if pose := pose_topic(bag.topics, namespace):
                streams[pose] = recording.poses[arm] = recording.new_stream(pose, len(POSE))
            if jaw := jaw_topic(bag.topics, namespace):
                streams[jaw] = recording.jaws[arm] = recording.new_stream(jaw, 1)
        status_topics = _status_topics(bag, min(namespaces.values()))
        statuses = []
        for channels, batch in bag.batches([*streams, *status_topics]):
            for name in {topic.name for topic in channels.values()}:
                # ROS 1 gives each publisher of a topic a channel of its own.
                own = [key for key, topic in channels.items() if topic.name == name]
                part = batch.only(own)
                if name in streams:
                    stamps, values = stamps_and_values(channels[own[0]], part)
                    streams[name].append(stamps, values, part.nanoseconds)
                else:
                    statuses += [(time, bag.decode(name, raw)) for _, time, raw in part]
        recording.loss = bag.loss
    delay = _choose_clocks(path, recording)
    try:
        recording.segments = action_segments(
            (_time_of(s, receipt, delay), s.id, Atom.parse(s.action), s.state)
            for receipt, s in statuses
        )
    except InputError as error:
        raise InputError(f"{path}: {status_topics[0]}: {error}") from error


def _status_topics(bag: BagReader, arm_namespace: str) -> list[str]:
    """The one topic of action statuses that is nearest to the arms, if there is any."""
    names = sorted((t.name for t in bag.topics.values() if t.msgtype == ACTION_STATUS), key=len)
    names = [name for name in names if not name.endswith("/errand_status")]
    above = [name for name in names if arm_namespace.startswith(name.rpartition("/")[0] + "/")]
    return above[-1:] or (names if len(names) == 1 else [])


def _time_of(status: Any, receipt: int, delay: int | None) -> int:
    stamp = status.header.stamp
    return int(stamp.sec * 10**9 + stamp.nanosec) if delay is None else receipt - delay


@dataclass
class _Survey:
    """How far a stream's stamps can be trusted."""

    stamped: int = 0
    advances: int = 0
    set_back: bool = False
    moves: bool = False
    delay: int = 0
    """From stamp to receipt, in nanoseconds."""
    first: int = 0
    latest: int = -(2**62)

    @classmethod
    def of(cls, stream: Stream) -> "_Survey":
        survey = cls()
        for rows in stream.rows():
            survey.moves = survey.moves or bool((rows["values"] != rows["values"][0]).any())
            stamped = rows["stamp"] != 0
            if len(stamps := rows["stamp"][stamped]):
                if not survey.stamped:
                    survey.first = int(stamps[0])
                    survey.delay = int(np.median(rows["receipt"][stamped] - stamps))
                survey.stamped += len(stamps)
                survey.advances += int(np.count_nonzero(np.diff(stamps)))
                survey.set_back |= bool(setbacks(stamps, survey.latest).any())
                survey.latest = max(survey.latest, int(stamps.max()))
        return survey

    @property
    def ticks(self) -> bool:
        return self.advances > self.stamped // 20


def _choose_clocks(path: Path, recording: Recording) -> int | None:
    """Time each stream by its stamps if they serve. Returns the delay if no stream's do."""
    surveys = {s: _Survey.of(s) for s in (*recording.poses.values(), *recording.jaws.values())}
    ticking = [survey for survey in surveys.values() if survey.ticks]
    for arm, stream in list(recording.poses.items()):
        # The dVRK marks invalid samples with stamp zero, as it does all those of an unpowered arm.
        if ticking and stream.count and not (surveys[stream].ticks or surveys[stream].moves):
            recording.notes.append(
                f"{stream.origin}: left out: neither its stamp nor its pose changes"
            )
            del surveys[recording.poses.pop(arm)]
            if arm in recording.jaws:
                del surveys[recording.jaws.pop(arm)]
    common_fault = _common_fault(ticking) if ticking else ""
    delay = ticking[0].delay if ticking and not common_fault else 0
    for stream, survey in surveys.items():
        stream.zero_is_invalid = survey.ticks
        if stream.count > 1 and (common_fault or not survey.ticks):
            stream.receipt_delay = delay
            fault = common_fault or "its stamps are zero or stuck"
            recording.notes.append(f"{stream.origin}: timed by receipt, because {fault}")
            _refuse_setback(path, stream)
    return None if ticking and not common_fault else delay


def _common_fault(surveys: list[_Survey]) -> str:
    """Why no stream's stamps can be used, or nothing."""
    if any(survey.set_back for survey in surveys):
        return "the stamps jump back"
    never_together = max(s.first for s in surveys) > min(s.latest for s in surveys)
    if never_together and np.ptp([survey.delay for survey in surveys]) > 10**9:
        return "the topics are stamped by different clocks"
    return ""


def _refuse_setback(path: Path, stream: Stream) -> None:
    latest = -(2**62)
    for times, _ in stream.blocks():
        if (back := setbacks(times, latest)).any():
            raise InputError(
                f"{path}: {stream.origin}: the bag's own clock jumps back to"
                f" {times[back][0] / 1e9:.3f} s; record each run in a bag of its own"
            )
        latest = max(latest, int(times.max()))
