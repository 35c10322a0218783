"""Ways for tests to look at and meddle with a simulated episode."""

import mujoco
import numpy as np

from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.workflows.episode import Episode


def episode_of(setup, layout, seed=0, conditions="nominal"):
    return Episode(setup, Scenario("test", layout, seed, conditions))


def run_until(episode, condition, seconds=30):
    """Tick until the condition holds for a tick, and return that tick."""
    for _ in range(round(seconds * 100)):
        if condition(tick := episode.tick()):
            return tick
    raise AssertionError(f"not within {seconds} s: {tick.status}")


def started(action):
    return lambda tick: any(
        str(status.action) == action and status.state == "running"
        for status in tick.control.statuses
    )


def put_ring(world, ring, x, y):
    """What a person's hand does: lay a ring flat at another place."""
    first = world.model.jnt_qposadr[world.model.body_jntadr[world.rings[ring]]]
    world.data.qpos[first : first + 7] = [x, y, world.board.ring_size.section / 2, 1, 0, 0, 0]
    mujoco.mj_forward(world.model, world.data)


def peak_rates(states, rate=100):
    """The highest speed and acceleration of the jaw hinge and the tips, over successive states."""
    poses = [state.base_from_tool for state in states]
    points = np.array([[p.position, p.position + 0.0102 * p.rotation[:, 2]] for p in poses])
    return [np.linalg.norm(np.diff(points, n, axis=0), axis=2).max() * rate**n for n in (1, 2)]


def last_unbraked(poses, jaws):
    """The index of the last 100 Hz setpoint whose motion, at over 1 mm/s, failed to slow down."""
    path = [[*pose.position, 0.01 * jaw] for pose, jaw in zip(poses, jaws, strict=True)]
    speeds = np.linalg.norm(np.diff(path, axis=0), axis=1)
    steady = np.flatnonzero((np.diff(speeds) > -1e-8) & (speeds[1:] > 1e-5))
    return steady[-1] + 2 if len(steady) else 0
