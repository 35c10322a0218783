import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from surgical_autonomy.task import kinematics
from surgical_autonomy.task.geometry import Pose, is_threaded
from surgical_autonomy.task.robot import load_robot

TOOL = load_robot().tool
LIMITS = [(-1.5, 1.5), (-0.9, 0.9), (0.05, 0.24), (-3.1, 3.1), (-1.39, 1.39), (-1.39, 1.39)]
joints = st.tuples(*(st.floats(*limits) for limits in LIMITS))


def by_denavit_hartenberg(q):
    """The Classic PSM with a Large Needle Driver, by its modified DH table."""
    half = np.pi / 2
    table = [
        (half, 0, q[0] + half, 0),
        (-half, 0, q[1] - half, 0),
        (half, 0, 0, q[2] - 0.4318),
        (0, 0, q[3], 0.4162),
        (-half, 0, q[4] - half, 0),
        (-half, 0.0091, q[5] - half, 0),
    ]
    pose = Pose(np.zeros(3), np.eye(3))
    for alpha, a, theta, d in table:
        pose @= Pose(np.array([a, 0, 0]), Rotation.from_euler("x", alpha).as_matrix())
        pose @= Pose(np.array([0, 0, d]), Rotation.from_euler("z", theta).as_matrix())
    return pose @ Pose(np.zeros(3), np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]))


@given(joints)
def test_forward_kinematics_follow_the_dh_table(q):
    ours, expected = kinematics.forward(TOOL, q), by_denavit_hartenberg(q)
    assert ours.position == pytest.approx(expected.position, abs=1e-9)
    assert ours.rotation == pytest.approx(expected.rotation, abs=1e-9)


@given(joints)
def test_inverse_kinematics_undo_forward(q):
    assert kinematics.inverse(TOOL, kinematics.forward(TOOL, q)) == pytest.approx(q, abs=1e-7)


@given(st.tuples(*[st.floats(-np.pi, np.pi)] * 3))
def test_quaternions_agree_with_scipy(vector):
    rotation = Rotation.from_rotvec(vector)
    ours = Pose(np.zeros(3), rotation.as_matrix()).quaternion()
    assert abs(ours @ rotation.as_quat()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("centre", "tilt", "expected"),
    [
        ((0.004, 0, 0.002), 0, True),
        ((0, 0, 0.01), 50, True),
        ((0, 0, 0.025), 0, False),
        ((0.006, 0, 0.008), 60, False),
    ],
)
def test_a_ring_is_threaded_only_if_the_peg_passes_through_it(centre, tilt, expected):
    ring = Pose(np.array(centre), Rotation.from_euler("y", tilt, degrees=True).as_matrix())
    assert is_threaded(ring, 0.0085, np.array([0, 0, 0.02])) is expected
