"""Gazebo's camera, grip and judge, with the arms led by hand."""

from contextlib import closing

import numpy as np
import pytest

from surgical_autonomy.sim.gazebo.simulation import GazeboSimulation
from surgical_autonomy.task.geometry import distance_to_circle
from surgical_autonomy.task.layout import Scenario


@pytest.fixture
def gazebo(setup):
    scenario = Scenario("test", {"red": (0.0, 0.0), "blue": "grey2"}, 0, "nominal")
    simulation = GazeboSimulation(setup.board, setup.robot, setup.settings.simulator, scenario)
    with closing(simulation):
        yield simulation


def lead(gazebo, robot, arm, point, ticks=25):
    """Take the pinch point straight there."""
    tool, mount = robot.tool_of(arm), robot.arms[arm]
    start = tool.pinch_point(mount.board_from_base @ gazebo.world.setpoint(arm).base_from_tool)
    for at in [*np.linspace(start, point, ticks), *[np.array(point)] * 10]:
        gazebo.world.servo_cp(arm, mount.base_from_board @ tool.pinching(at, mount.side()))
        gazebo.tick()


def set_jaw(gazebo, arm, opening):
    for angle in [*np.linspace(gazebo.world.setpoint(arm).jaw, opening, 20), *[opening] * 10]:
        gazebo.world.servo_jaw(arm, angle)
        gazebo.tick()


def test_depth_lies_on_the_true_board_and_ring(gazebo, setup):
    frame = next(frame for frame in (gazebo.tick() for _ in range(10)) if frame)
    lens = frame.intrinsics
    rows, columns = np.indices(frame.depth.shape)
    rays = np.dstack([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, rows * 0 + 1])
    points = setup.robot.camera.board_from_camera.apply(rays * frame.depth[..., None])
    on_board = points[np.abs(points).max(axis=2) < 0.04]
    # Half a pixel in the principal point would be 0.1 mm.
    assert abs(np.median(on_board[:, 2])) < 0.00002
    red = points[(frame.colour[..., 0] > 3.0 * frame.colour[..., 1]) & (points[..., 0] < 0.02)]
    size = setup.board.ring_size
    gaps = distance_to_circle(red, gazebo.world.rings["red"], size.radius) - size.section / 2
    assert len(red) > 500
    assert np.abs(gaps).max() < 0.0002


def test_a_ring_is_held_only_by_jaws_that_closed_on_it(gazebo, setup):
    robot, world, radius = setup.robot, gazebo.world, setup.board.ring_size.radius
    lead(gazebo, robot, "psm1", (radius, 0, 0.03))
    lead(gazebo, robot, "psm1", (radius, 0, 0.005))
    set_jaw(gazebo, "psm1", robot.tool.jaw_grip)
    assert not world.grips.held
    set_jaw(gazebo, "psm1", robot.tool.jaw_open)
    lead(gazebo, robot, "psm1", (radius, 0, 0.002))
    assert not world.grips.held
    set_jaw(gazebo, "psm1", robot.tool.jaw_grip)
    lead(gazebo, robot, "psm1", (radius, 0, 0.01))
    assert world.rings["red"].position[2] == pytest.approx(0.0095, abs=0.0005)
    assert world.measured("psm1").jaw > 0.2
    set_jaw(gazebo, "psm1", robot.tool.jaw_open)
    assert world.rings["red"].position[2] < 0.003
    score = gazebo.scorer.score()
    assert (score.success, score.collisions) == (False, ())
    assert score.final == {"red": None, "blue": "grey2"}


def test_collisions_are_judged(gazebo, setup):
    robot = setup.robot
    lead(gazebo, robot, "psm1", (0.05, 0, 0.005))
    assert not gazebo.scorer.score().collisions
    lead(gazebo, robot, "psm1", (0.05, 0, -0.004))
    lead(gazebo, robot, "psm1", (0.05, 0, 0.04))
    lead(gazebo, robot, "psm1", (-0.003, 0, 0.04))
    lead(gazebo, robot, "psm2", (0.003, 0, 0.04))
    noted = [collision.split(" at ")[0] for collision in gazebo.scorer.score().collisions]
    assert noted == ["psm1 pressed the board", "the tools touched each other"]
