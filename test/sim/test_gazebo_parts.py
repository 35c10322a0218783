"""What can be checked of the Gazebo back end without Gazebo."""

import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from surgical_autonomy.sim.gazebo.description import WORLD_FILE, world_files
from surgical_autonomy.sim.gazebo.grips import Gripper, Grips
from surgical_autonomy.sim.gazebo.process import GazeboError
from surgical_autonomy.sim.gazebo.simulation import GazeboSimulation
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose

RING = Pose(np.array([0, 0, 0.035]), np.eye(3))
ON_TUBE, SQUEEZING, OPEN = (0.165, 0.165), -0.35, 0.7


def gripper(setup, arm, jaws=ON_TUBE, commanded=SQUEEZING, shift=(0, 0, 0)):
    side = setup.robot.arms[arm].side()
    point = RING.position + setup.board.ring_size.radius * side + shift
    return Gripper(setup.robot.tool_of(arm).pinching(point, side), jaws, commanded)


@pytest.fixture
def grips(setup):
    return Grips(setup.board.ring_size, setup.robot.tool.jaw_length)


def test_the_links_of_each_arm_lead_to_its_parked_pose(setup):
    files = world_files(setup.board, setup.robot, {"red": "grey1"}, setup.settings.simulator)
    world = ElementTree.fromstring(files[WORLD_FILE])
    assert {uri.text for uri in world.iter("uri")} == files.keys() - {WORLD_FILE}
    for arm in setup.robot.arms:
        model = world.find(f"world/model[@name='{arm}']")
        x, y, z, *xyzw = map(float, model.find("pose").text.split())
        poses = {"base": Pose.from_quaternion((x, y, z), xyzw)}
        for link in model.findall("link[pose]"):
            position, angles = np.reshape(link.find("pose").text.split(), (2, 3)).astype(float)
            own = Pose(position, Rotation.from_euler("xyz", angles).as_matrix())
            poses[link.get("name")] = poses[link.find("pose").get("relative_to")] @ own
        parked = setup.robot.parked(arm)
        assert poses["wrist_yaw_link"].position == pytest.approx(parked.position, abs=1e-6)
        assert poses["wrist_yaw_link"].rotation == pytest.approx(parked.rotation, abs=1e-6)


@pytest.mark.parametrize(
    "miss",
    [
        {"commanded": 0.33},
        {"jaws": (0.35, 0.35)},
        {"jaws": (0.165, 0.35)},
        {"jaws": (0, 0), "shift": (0, 0, 0.0027)},
        {"jaws": (0, 0), "shift": (0.0025, 0, 0)},
        {"shift": (0, 0, 0.004)},
    ],
)
def test_jaws_that_do_not_squeeze_the_tube_hold_nothing(setup, grips, miss):
    assert not grips.update({"psm1": gripper(setup, "psm1", **miss)}, {"red": RING})


def test_a_ring_passes_to_the_second_arm_when_the_first_opens(setup, grips):
    def update(psm1, psm2):
        commands = {"psm1": psm1, "psm2": psm2}
        grippers = {arm: gripper(setup, arm, commanded=value) for arm, value in commands.items()}
        return grips.update(grippers, {"red": RING})

    assert update(OPEN, SQUEEZING) == [("psm2", "red", "attach")]
    assert update(SQUEEZING, SQUEEZING) == []
    assert update(SQUEEZING, OPEN) == [("psm2", "red", "detach"), ("psm1", "red", "attach")]
    assert update(OPEN, OPEN) == [("psm1", "red", "detach")]


def start(setup, conditions="nominal"):
    scenario = setup.scenario("standard", 0, conditions)
    return GazeboSimulation(setup.board, setup.robot, setup.settings.simulator, scenario)


def test_missing_bindings_are_named_with_the_remedy(setup, tmp_path, monkeypatch):
    bare = tmp_path / "python"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    bare.chmod(0o755)
    monkeypatch.setenv("GAZEBO_NETWORK", "loopback")
    monkeypatch.setenv("GAZEBO_PYTHON", str(bare))
    with pytest.raises(GazeboError, match=r"(?s)lacks Gazebo's Python bindings.*GAZEBO_PYTHON"):
        start(setup)
    bare.unlink()
    with pytest.raises(GazeboError, match=r"cannot start Gazebo.*No such file"):
        start(setup)


def test_what_gazebo_cannot_play_is_refused(setup, monkeypatch):
    with pytest.raises(InputError, match="need robot:=sim"):
        start(setup, "realistic")
    monkeypatch.setenv("GAZEBO_NETWORK", "everywhere")
    with pytest.raises(InputError, match="loopback or private"):
        start(setup)
