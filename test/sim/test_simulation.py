from contextlib import closing

import numpy as np
import pytest
from episodes import put_ring

from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.layout import Scenario


@pytest.fixture
def simulation(setup):
    scenario = Scenario("test", {"red": "red", "blue": (0.0, 0.0)}, 0, "nominal")
    with closing(Simulation(setup.board, setup.robot, setup.settings.simulator, scenario)) as made:
        yield made


def move(simulation, arm, point, jaw):
    """Take the pinch point along a straight line in one second."""
    world = simulation.world
    tool, profile = world.robot.tool, world.robot.arms[arm]
    start = tool.pinch_point(profile.board_from_base @ world.setpoint(arm).base_from_tool)
    world.servo_jaw(arm, jaw)
    for between in [*np.linspace(start, point, 80), *[np.array(point)] * 20]:
        world.servo_cp(arm, profile.base_from_board @ tool.pinching(between, profile.side()))
        simulation.tick()


def test_the_bodies_are_where_the_kinematics_say(simulation):
    move(simulation, "psm2", (-0.01, -0.02, 0.04), 0.3)
    world = simulation.world
    pose = world.robot.arms["psm2"].board_from_base @ world.measured("psm2").base_from_tool
    hinge = world.data.body("psm2 hinge")
    assert pose.position == pytest.approx(hinge.xpos, abs=1e-7)
    assert pose.rotation.ravel() == pytest.approx(hinge.xmat, abs=1e-6)
    assert world.measured("psm2").jaw == pytest.approx(0.3, abs=0.01)


def test_a_ring_is_held_by_friction_and_falls_when_the_jaws_open(simulation):
    over, at = (0.0085, 0, 0.035), (0.0085, 0, 0.002)
    for point, jaw in [(over, 0.7), (at, 0.7), (at, -0.35), (over, -0.35)]:
        move(simulation, "psm1", point, jaw)
    assert simulation.world.model.neq == 0
    assert simulation.scorer.holders("blue") == ["psm1"]
    assert simulation.world.ring_pose("blue").position[2] > 0.03
    move(simulation, "psm1", over, 0.7)
    assert simulation.world.ring_pose("blue").position[2] < 0.003
    assert simulation.scorer.score().collisions == ()


@pytest.mark.parametrize(
    ("moves", "collision"),
    [
        ([("psm1", (0.05, 0.04, -0.004))], "psm1 pressed the board"),
        ([("psm1", (0.05, 0.0134, 0.005)), ("psm1", (0.02, 0.0134, 0.005))], "the red peg"),
        ([("psm1", (0, 0, 0.04)), ("psm2", (0, 0, 0.04))], "the tools touched"),
    ],
)
def test_collisions_are_scored(simulation, moves, collision):
    for arm, point in moves:
        move(simulation, arm, point, 0.0)
    assert collision in simulation.scorer.score().collisions[0]


def test_success_needs_every_ring_on_its_peg_and_none_knocked_off(simulation):
    assert not simulation.scorer.score().success
    put_ring(simulation.world, "blue", *simulation.world.board.pegs["blue"].at)
    simulation.tick()
    assert simulation.scorer.score().success
    for place in [(0, 0), simulation.world.board.pegs["red"].at]:
        put_ring(simulation.world, "red", *place)
        simulation.tick()
    score = simulation.scorer.score()
    assert score.final == {"red": "red", "blue": "blue"}
    assert not score.success
    assert "red ring was knocked off the red peg" in score.collisions[0]


def test_the_camera_gives_noisy_colour_and_whole_millimetres_at_10_hz(simulation):
    first, second = (frame for _ in range(20) if (frame := simulation.tick()))
    assert (first.time, second.time) == (0.1, 0.2)
    assert (first.colour.shape, first.depth.dtype) == ((480, 640, 3), np.uint16)
    assert first.depth[236:244, 316:324].mean() == pytest.approx(250.3, abs=0.3)
    assert np.std(first.colour.astype(int) - second.colour) == pytest.approx(3 * 2**0.5, rel=0.1)
    assert 0.3 < np.std((first.depth.astype(int) - second.depth)[200:280]) < 0.8
