"""The numbers that the page's script draws. Times are seconds from the start; lengths are mm."""

import math
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import ActionState
from surgical_autonomy.workflows.report.history import GAP_SECONDS, History
from surgical_autonomy.workflows.report.summary import events, state_spans

MAX_SAMPLES = 20_000
"""Of each arm's path and speed."""
_FLUENT_ORDER = {"on": 0, "in_hand": 1, "at": 2, "closed_gripper": 3, "reachable": 5}


def chart_data(history: History, robot: Robot) -> dict[str, Any]:
    def span(start: float, end: float) -> list[float]:
        inside = (min(max(time - history.start, 0), history.seconds) for time in (start, end))
        return [round(time, 3) for time in inside]

    reasons = {
        (each.time, str(each.action)): each.reason
        for each in history.action_statuses
        if each.state is not ActionState.RUNNING
    }
    changing = {name for name, spans in history.fluents.items() if spans != history.perceived}
    return {
        "seconds": history.seconds,
        "states": [
            {"span": span(status.time, end), "state": status.state.value, "reason": status.reason}
            for status, end in state_spans(history.statuses, history.end)
        ],
        "actions": [
            {
                "span": span(each.start, each.end),
                "arm": each.arm,
                "action": each.action,
                "outcome": each.outcome,
                "reason": reasons.get((each.end, each.action or ""), ""),
            }
            for each in (*history.actions, *history.errands)
        ],
        "labels": [
            {
                "span": span(history.start + start, history.start + end),
                "arm": action.args[0],
                "action": str(action),
                "outcome": step.outcome,
                "confidence": step.confidence,
                "doubtful": step.doubtful,
            }
            for step, action, start, end in history.label_spans()
        ],
        "events": [
            {"span": span(each.time, each.time), "kind": each.kind, "reason": each.reason}
            for each in events(history)
        ],
        "perceived": [span(*each) for each in history.perceived],
        "fluents": [
            {"name": name, "spans": [span(*each) for each in history.fluents[name]]}
            for name in sorted(changing, key=lambda n: (_FLUENT_ORDER.get(n.split("(")[0], 4), n))
        ],
        "constant": sorted(history.fluents.keys() - changing),
        "arms": {arm: _motion(history, robot, arm) for arm in ARMS},
        "activities": _activities(history),
    }


def _activities(history: History) -> dict[str, Any]:
    """Strokes between gaps: rows of time, each activity's score, and the surprise."""
    samples = history.activities[:: math.ceil(len(history.activities) / MAX_SAMPLES) or 1]
    if not samples:
        return {"names": [], "strokes": []}
    names = list(samples[0].scores)
    rows = np.nan_to_num(
        [
            [each.time - history.start, *(each.scores.get(n, 0) for n in names), each.surprise]
            for each in samples
        ]
    ).round(2)
    after_gaps = np.flatnonzero(
        np.diff(rows[:, 0]) > GAP_SECONDS * len(history.activities) / len(samples)
    )
    return {"names": names, "strokes": [each.tolist() for each in np.split(rows, after_gaps + 1)]}


def _motion(history: History, robot: Robot, arm: str) -> dict[str, Any]:
    """The tip's path in the board frame, as strokes between gaps: rows of time, x, y, z, speed."""
    poses = history.poses(arm)
    if len(poses) < 2:
        return {"strokes": [], "length": 0, "peak": 0}
    times = poses[:, 0] - history.start
    tips = poses[:, 1:4] + Rotation.from_quat(poses[:, 4:]).apply([0, 0, robot.tool.jaw_length])
    mount = robot.arms[arm]
    tips = mount.frame.pose.inverse().apply(tips) if mount.frame else tips
    tips = 1000 * mount.board_from_base.apply(tips)
    stride = math.ceil(len(poses) / MAX_SAMPLES)
    after_gaps = np.flatnonzero(np.diff(times) > GAP_SECONDS) + 1
    strokes, length = [], 0.0
    for stroke in np.split(np.column_stack([times, tips]), after_gaps):
        if len(stroke) > 1:
            steps = np.linalg.norm(np.diff(stroke[:, 1:], axis=0), axis=1)
            length += float(steps.sum())
            strokes.append(_with_peaks(stroke, steps / np.diff(stroke[:, 0]), stride))
    return {
        "strokes": [stroke.tolist() for stroke in strokes],
        "length": length,
        "peak": max((float(stroke[:, 4].max()) for stroke in strokes), default=0),
    }


def _with_peaks(stroke: Array, speeds: Array, stride: int) -> Array:
    """Every `stride`-th row, with the highest speed until the next, so that no spike is lost."""
    kept = np.arange(0, len(speeds), stride)
    measures = np.column_stack([stroke[kept, 1:], np.maximum.reduceat(speeds, kept)])
    return np.column_stack([stroke[kept, 0].round(2), measures.round(1)])
