import numpy as np
from episodes import peak_rates
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from surgical_autonomy.control.trajectory import Trajectory, Waypoint
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.settings import load_settings
from surgical_autonomy.task.values import ArmState

DEFAULTS = load_settings().arm_controller
waypoints = st.builds(
    lambda place, turn, jaw: Waypoint(
        Pose(np.array(place), Rotation.from_rotvec(turn).as_matrix()), jaw
    ),
    st.tuples(*[st.floats(-0.02, 0.02)] * 3),
    st.tuples(*[st.floats(-0.8, 0.8)] * 3),
    st.floats(-0.35, 0.7),
)


@settings(max_examples=60)
@given(
    st.lists(waypoints, min_size=2, max_size=3),
    st.floats(0.03, 0.2),
    st.floats(0.1, 1),
    st.integers(0, 200),
)
def test_any_path_keeps_the_limits_even_when_it_brakes(path, speed, acceleration, brake_at):
    limits = DEFAULTS.model_copy(update={"max_speed": speed, "max_acceleration": acceleration})
    trajectory, points = Trajectory(path, limits, 0.0102), [path[0]] * 2
    while not trajectory.finished:
        if len(points) == brake_at:
            trajectory.brake()
        points.append(trajectory.advance(0.01))
    fastest, hardest = peak_rates([ArmState(0, each.pose, 0) for each in [*points, points[-1]]])
    assert fastest <= speed
    assert hardest <= acceleration
    if not 2 <= brake_at < len(points):
        assert np.allclose(points[-1].pose.position, path[-1].pose.position, atol=1e-8)
        assert np.allclose(points[-1].pose.rotation, path[-1].pose.rotation, atol=1e-6)
