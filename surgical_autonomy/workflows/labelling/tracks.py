"""One arm's motion in frames, with what the motion model makes of it."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from surgical_autonomy.data.signals import SIGNALS, twists
from surgical_autonomy.motion.gallery import Gallery
from surgical_autonomy.motion.model import Model
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.workflows.motion.cues import with_cues

_TREMOR_SPEED = 0.002
_QUIET_CHANGE = 0.02


@dataclass(frozen=True)
class Track:
    arm: str
    time: Array
    pinch: Array
    """The pinch point, in the board frame."""
    signals: Array
    """The arm's seven of `SIGNALS`, each from the frame before, without tremor."""
    novelty: Array
    """How much faster the motion's description changes just after each frame than just before."""
    scores: dict[str, Array] = field(default_factory=dict)
    """The gallery's, for this arm alone. Empty without the encodings."""

    def index(self, time: float) -> int:
        return min(int(np.searchsorted(self.time, time - 1e-6)), len(self.time) - 1)


def make_track(arm: str, samples: Array, time: Array, robot: Robot) -> Track:
    """`samples` has rows of time, the pose in the arm's base frame, and the jaw angle."""
    period = np.median(np.diff(samples[:, 0]))
    width = max(round((time[1] - time[0]) / period), 1)
    steady = uniform_filter1d(samples[:, 1:4], width, axis=0, mode="nearest")
    position = np.column_stack([np.interp(time, samples[:, 0], axis) for axis in steady.T])
    nearest = samples[np.searchsorted(samples[:, 0], time - period / 2).clip(max=len(samples) - 1)]
    reach = Rotation.from_quat(nearest[:, 4:8]).apply([0, 0, robot.tool.pinch_depth])
    pinch = robot.arms[arm].board_from_base.apply(position + reach)

    twist = np.vstack([np.zeros(6), twists(time, np.hstack([position, nearest[:, 4:8]]))])
    speed = np.linalg.norm(twist[:, :3], axis=1, keepdims=True)
    twist[:, :3] *= 1 - _TREMOR_SPEED / np.maximum(speed, _TREMOR_SPEED)
    signals = np.column_stack([twist, nearest[:, 8]])
    alone = _alone(arm, signals, robot)
    return Track(arm, time, pinch, signals, _novelty(with_cues(np.empty((len(time), 0)), alone)))


def with_encodings(
    track: Track, robot: Robot, model: Model, gallery: Gallery, *, upright: bool
) -> Track:
    """`upright` turns the velocities to the simulated arms' axes: x to the arm's side, z up."""
    signals, mount = track.signals.copy(), robot.arms[track.arm]
    if upright:
        turn = Rotation.from_euler("z", -mount.heading).as_matrix() @ mount.board_from_base.rotation
        signals[:, :6] = (signals[:, :6].reshape(-1, 3) @ turn.T).reshape(-1, 6)
    alone = _alone(track.arm, signals, robot)
    features = with_cues(model.encode(alone[:, [SIGNALS.index(s) for s in model.signals]]), alone)
    scores = dict(zip(gallery.activities, gallery.scores(features).T, strict=True))
    return replace(track, novelty=_novelty(features), scores=scores)


def _alone(arm: str, signals: Array, robot: Robot) -> Array:
    """The model sees both arms, so the other is shown at rest."""
    rest = np.broadcast_to([0, 0, 0, 0, 0, 0, robot.tool.jaw_open], signals.shape)
    return np.hstack([signals if each == arm else rest for each in ARMS]).astype(np.float32)


def _novelty(features: Array) -> Array:
    change = np.linalg.norm(np.diff(features, axis=0), axis=1) + _QUIET_CHANGE
    change = np.pad(change, 2, "edge")
    pairs = change[:-1] + change[1:]
    return np.asarray(np.log(pairs[2:] / pairs[:-2]))
