"""When each action began and ended, and how much it moved like its kind."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.workflows.labelling.effects import Effect
from surgical_autonomy.workflows.labelling.tracks import Track

_BRISK_SPEED, _BRISK_JAW = 0.01, 0.3
"""In m/s and rad/s. Anything faster counts as fully at work."""
_IDLING_COST = 0.2
_NOVELTY_WEIGHT = 0.1
_RETRIEVAL_WEIGHT = 0.2
_USUAL_SUPPORT, _SUPPORT_WEIGHT = 0.4, 3.0
_ARRIVED = 0.003
_NEARBY = 0.01
_ACTIVITIES = {
    ("move", "ring"): ("reach",),
    ("move", "peg"): ("place",),
    ("move", "center"): ("hand_over",),
    ("grasp", "ring"): ("grasp",),
    ("extract", "ring"): ("extract",),
    ("release",): ("place", "hand_over"),
}


@dataclass(frozen=True)
class Label:
    effect: Effect
    start: float
    end: float
    """When it had its effect. The jaws may go on moving until `finish`."""
    finish: float
    confidence: float


def delimit(effect: Effect, since: float, track: Track) -> Label:
    """The action's span, after `since`. It starts at the proposed boundary that best parts the
    motion toward its effect, and motion like its kind, from what went before."""
    last = track.index(effect.time)
    first = min(track.index(max(since, effect.since)), last)
    if effect.action.name == "move":
        last = _arrival(effect.action, track.pinch[first : last + 1]) + first
    span, period = slice(first, last + 1), float(track.time[1] - track.time[0])

    likeness = _likeness(effect.action, track, span)
    gain = _work(effect, track, span, period) - _IDLING_COST
    if likeness is not None:
        gain += _RETRIEVAL_WEIGHT * (likeness[1:] - 0.5)
    worth = period * np.append(np.cumsum(gain[::-1])[::-1], 0)
    novelty = track.novelty[span]
    start = int(np.argmax(worth + _NOVELTY_WEIGHT * novelty))

    odds = logit(effect.chance)
    if likeness is not None:
        odds += _SUPPORT_WEIGHT * (np.percentile(likeness[start:], 75) - _USUAL_SUPPORT)
    end = min(float(track.time[last]), effect.time)
    finish = end
    if effect.action.name in ("grasp", "release"):
        still = np.abs(np.diff(track.signals[last:, -1])) < _BRISK_JAW * period
        finish = float(track.time[last + np.argmax(np.append(still, True))])
    began = min(float(track.time[first + start]), end)
    return Label(effect, began, end, finish, float(expit(odds)))


def _arrival(action: Atom, path: Array) -> int:
    """From when the gripper stayed where the move took it. Lowering a ring is part of release."""
    offsets = (path - path[-1])[:, : 2 if action.args[1] == "peg" else 3]
    away = np.flatnonzero(np.linalg.norm(offsets, axis=1) > _ARRIVED)
    return int(away[-1]) + 1 if len(away) and action.args[1] != "ring" else len(path) - 1


def _work(effect: Effect, track: Track, span: slice, period: float) -> Array:
    """From each frame to the next, how far the arm is doing what the action needs: -1 to 1."""
    action, path = effect.action, track.pinch[span]
    velocity = np.diff(path, axis=0) / period / _BRISK_SPEED
    opening = np.diff(track.signals[span, -1]) / period / _BRISK_JAW
    if action.name == "grasp":
        work = -opening
    elif action.name == "release":
        work = np.maximum(opening, -velocity[:, 2]) if effect.ring else opening
    elif action.name == "extract":
        work = velocity[:, 2]
    else:
        distance = np.linalg.norm((path - path[-1])[:, :2], axis=1)
        nearing = -np.diff(distance) / period / _BRISK_SPEED
        moving = np.linalg.norm(velocity, axis=1) * track.signals[span, :3][1:].any(axis=1)
        # An empty hand also moves for no purpose, as when it gets out of the way.
        wanders = action.args[1] == "ring" and distance.max() > _NEARBY
        work = np.where(wanders & (distance[1:] > _ARRIVED), nearing, moving)
    return np.asarray(np.tanh(work))


def _likeness(action: Atom, track: Track, span: slice) -> Array | None:
    names = _ACTIVITIES[(action.name, *action.args[1:2])]
    scores = [track.scores[name][span] for name in names if name in track.scores]
    return np.max(scores, axis=0) if scores else None
