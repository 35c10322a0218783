"""Runs perception over a recording, be it our recorder's or a lab's own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from surgical_autonomy.messages.channel import Channel
from surgical_autonomy.task.atoms import ARMS, Fluents
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.values import ArmState
from surgical_autonomy.workflows.labelling.effects import Sighting
from surgical_autonomy.workflows.labelling.labeller import Watched
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.report.history import GAP_SECONDS, History

MAX_SECONDS = 4 * 3600
_SAMPLE_PERIOD = 0.009
"""A dVRK can send a thousand states a second; a tenth of them are enough."""


def watch(run: RecordedRun, progress: Callable[[float, float], None] | None = None) -> Watched:
    """`progress` gets the seconds done, and their total."""
    path = run.bag.path
    _check_topics(run)
    history = History(run)
    if history.clock_went_back:
        raise InputError(f"{path}: the clock jumps back; record each demonstration by itself")
    if history.seconds > MAX_SECONDS:
        raise InputError(f"{path}: longer than the limit of {MAX_SECONDS // 3600} hours")
    rows: dict[str, list[Array]] = {name: [] for name in run.arms}

    def add_state(arm: str, state: ArmState) -> None:
        if not rows[arm] or state.time > rows[arm][-1][0] + _SAMPLE_PERIOD:
            pose = state.base_from_tool
            rows[arm].append(np.hstack([state.time, pose.position, pose.quaternion(), state.jaw]))

    seen: list[Sighting] = []
    shared: dict[Fluents, Fluents] = {}
    began = None
    for scene, observation in run.perceive_again(on_state=add_state):
        began = began or scene.time
        if not observation.blocked and (not seen or scene.time > seen[-1].time):
            fluents = shared.setdefault(observation.fluents, observation.fluents)
            seen.append(Sighting(scene.time, fluents, {n: r.pose for n, r in scene.rings.items()}))
        if progress:
            progress(scene.time - began, history.seconds)
    if silent := [arm for arm, found in rows.items() if len(found) < 2]:
        raise InputError(f"{path}: has no poses with jaw angles of {' or '.join(silent)}")
    if began is None:
        raise InputError(f"{path}: no colour frame has depth and arm states with the same stamp")
    if not any(frame.rings for frame in seen):
        raise InputError(f"{path}: no ring was seen; check the board and the calibration")
    if seen[-1].time - seen[0].time > history.seconds + GAP_SECONDS:
        raise InputError(f"{path}: the stamps jump ahead; record each demonstration by itself")

    # So that times read as in the report, even if the stamps are from another clock.
    origin = float(rows[ARMS[0]][0][0] - (history.poses(ARMS[0])[0, 0] - history.start))
    arms = {arm: np.array(found) for arm, found in rows.items()}
    for samples in arms.values():
        samples[:, 0] -= origin
    seen = [frame._replace(time=frame.time - origin) for frame in seen]
    return Watched(run.board, run.robot, seen, arms, origin)


def _check_topics(run: RecordedRun) -> None:
    needed: list[Channel[Any]] = [*run.camera.listeners(print)]
    needed += [channel for arm in run.arms.values() for channel in arm.measured]
    for channel in needed:
        name = run.full_name(channel)
        if (topic := run.bag.topics.get(name)) is None:
            raise InputError(f"{run.bag.path}: has no topic {name}, which the robot profile names")
        if topic.msgtype != channel.msgtype:
            raise InputError(f"{run.bag.path}: {name} is {topic.msgtype}, not {channel.msgtype}")
