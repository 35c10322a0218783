from functools import partial

import numpy as np
import pytest
from episodes import last_unbraked, peak_rates
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from surgical_autonomy.control.path import Path, Waypoint
from surgical_autonomy.control.trajectory import Trajectory
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.settings import load_settings
from surgical_autonomy.task.values import ArmState

DEFAULTS = load_settings().arm_controller
JAW_LENGTH = 0.0102


def at(place, turn=(0, 0, 0), jaw=0.0):
    return Waypoint(Pose(np.array(place, float), Rotation.from_rotvec(turn).as_matrix()), jaw)


def along(waypoints, limits=DEFAULTS):
    path = Path(waypoints[0], limits, JAW_LENGTH).extended(waypoints[1:])
    return Trajectory(path, limits, JAW_LENGTH, np.zeros(3))


def play(trajectory, events=None):
    """The setpoints until it is at rest. `events` gives functions to call, by tick."""
    events, points = dict(events or {}), [trajectory.path.knots[0].waypoint] * 2
    while True:
        events.pop(len(points) - 2, lambda: None)()
        points.append(trajectory.advance(0.01))
        stopped = trajectory.waiting or trajectory.has_passed(len(trajectory.path.knots) - 1)
        if stopped and trajectory.at_rest and not events:
            return [*points, points[-1]]
        assert len(points) < 5000


def places(points):
    return np.array([each.pose.position for each in points])


waypoints = st.builds(
    at,
    st.tuples(*[st.floats(-0.02, 0.02)] * 3),
    st.tuples(*[st.floats(-0.8, 0.8)] * 3),
    st.floats(-0.35, 0.7),
)
shifts = st.tuples(*[st.floats(-0.003, 0.003)] * 3).map(np.array)
ticks = st.integers(0, 120)
ARCH = [at((0, 0, 0)), at((0, 0, 0.027)), at((0.04, 0, 0.027)), at((0.04, 0, 0))]


@settings(max_examples=40)
@given(
    st.lists(waypoints, min_size=3, max_size=4),
    st.sampled_from([(0.1, 0.5), (0.025, 0.5), (0.2, 0.1), (0.2, 1.0)]),
    st.tuples(shifts, shifts),
    st.lists(ticks, min_size=4, max_size=4, unique=True),
)
def test_the_limits_hold_whenever_a_path_grows_waits_or_is_corrected(path, rates, steering, when):
    limits = DEFAULTS.model_copy(update={"max_speed": rates[0], "max_acceleration": rates[1]})
    trajectory = along(path[:-1], limits)

    def grow():
        trajectory.path = trajectory.path.extended(path[-1:], trajectory.fixed_until)

    points = play(
        trajectory,
        {
            when[0]: grow,
            when[1]: lambda: trajectory.correction.steer(*steering),
            min(when[2:]): lambda: setattr(trajectory, "waiting", True),
            max(when[2:]): lambda: setattr(trajectory, "waiting", False),
        },
    )
    fastest, hardest = peak_rates([ArmState(0, each.pose, 0) for each in points])
    assert fastest <= limits.max_speed
    assert hardest <= limits.max_acceleration
    assert np.linalg.norm(np.diff(places(points), 3, axis=0), axis=1).max() * 1e6 <= limits.max_jerk
    offset, aim = steering
    assert np.allclose(points[-1].pose.position, path[-1].pose.position + aim - offset, atol=1e-6)
    assert np.allclose(points[-1].pose.rotation, path[-1].pose.rotation, atol=1e-4)


def test_corners_are_taken_without_stopping():
    speeds = np.linalg.norm(np.diff(places(play(along(ARCH))), axis=0), axis=1) * 100
    assert speeds[30:-30].min() > 0.06
    assert len(speeds) < 140, "stopping at each corner takes 1.8 s"


@pytest.mark.parametrize("tick", range(10, 120, 10))
def test_braking_is_prompt_and_stays_on_the_path(tick):
    whole, trajectory = places(play(along(ARCH))), along(ARCH)
    braked = places(play(trajectory, {tick: lambda: setattr(trajectory, "waiting", True)}))
    assert cdist(braked, whole).min(axis=1).max() < 0.0007
    assert len(braked) - tick < 48


@pytest.mark.parametrize("aim", [0.003, -0.003])
def test_the_speed_falls_within_70_ms_of_any_hold_and_never_picks_up_again(aim):
    for tick in range(1, 120):
        trajectory = along([at((0, 0, 0)), at((0.06, 0, 0)), at((0.06, 0, 0), jaw=0.7)])
        steer = partial(trajectory.correction.steer, np.zeros(3), np.array([aim, 0, 0]))
        hold = partial(setattr, trajectory, "waiting", True)
        points = play(trajectory, {max(tick - 12, 0): steer, tick: hold})[tick:]
        assert last_unbraked([at.pose for at in points], [at.jaw for at in points]) <= 1 + 7, tick
