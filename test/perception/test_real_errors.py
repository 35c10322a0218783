"""Perception under `realistic` conditions, against the true state. The tests drive the arms."""

from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.perception.tool_shape import ToolShape
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.layout import Scenario, load_layout, start_observation
from surgical_autonomy.task.robot import Placement


class Bench:
    def __init__(self, setup, layout, seed=0, conditions="realistic", **perception):
        settings, self.robot = setup.settings, setup.robot
        scenario = Scenario("test", layout, seed, conditions)
        self.simulation = Simulation(setup.board, setup.robot, settings.simulator, scenario)
        self.world, self.close = self.simulation.world, self.simulation.close
        changed = settings.perception.model_copy(update=perception)
        self.perceiver = Perceiver(setup.board, setup.robot, changed)
        self.reported = lambda state: state

    def wait(self, seconds):
        for _ in range(round(100 * seconds)):
            frame = self.simulation.tick()
            for arm in ARMS:
                self.perceiver.arms.add(arm, self.reported(self.world.measured(arm)))
            if frame:
                self.scene, self.seen = self.perceiver.observe(frame)

    def go(self, arm, point, turn=0.0, jaw=0.7):
        tool, profile = self.robot.tool_of(arm), self.robot.arms[arm]
        start = tool.pinch_point(profile.board_from_base @ self.world.setpoint(arm).base_from_tool)
        self.world.servo_jaw(arm, jaw)
        for share in np.linspace(0, 1, 60):
            pose = tool.pinching(start + share * (point - start), profile.side(share * turn))
            self.world.servo_cp(arm, profile.base_from_board @ pose)
            self.wait(0.01)
        self.wait(0.3)

    def as_seen(self, point):
        """A true point in the scene's frame, which shares the camera's error."""
        return (self.perceiver.board_from_camera @ self.world.world_from_camera.inverse()).apply(
            point
        )

    def tool_error(self, arm):
        pose = self.reported(self.world.measured(arm)).base_from_tool
        pinch = self.robot.tool.pinch_point
        believed = pinch(self.robot.arms[arm].board_from_base @ pose) + self.scene.tools[arm].offset
        return np.linalg.norm(believed - self.as_seen(pinch(self.world.tool_pose(arm))))

    def ring_error(self, ring):
        truth = self.as_seen(self.world.ring_pose(ring).position)
        return np.linalg.norm(self.scene.rings[ring].pose.position - truth)


def with_small_rings(setup):
    size = setup.board.ring_size.model_copy(update={"diameter": 0.015})
    return replace(setup, board=setup.board.model_copy(update={"ring_size": size}))


def with_a_near_wide_camera(setup):
    turn, usual = cv2.Rodrigues(np.array([0, 0, 0.4]))[0], setup.robot.camera.board_from_camera
    pose = Placement.of(Pose(0.65 * turn @ usual.position, turn @ usual.rotation))
    lens = {"image_width": 1280, "image_height": 720, "vertical_field": 1.01}
    simulator = setup.settings.simulator.model_copy(update=lens)
    settings = setup.settings.model_copy(update={"simulator": simulator})
    return replace(setup, robot=setup.robot.changed({"camera": {"pose": pose}}), settings=settings)


@pytest.mark.parametrize(
    ("seed", "change"),
    [(0, replace), (1, replace), (2, with_small_rings), (3, with_a_near_wide_camera)],
)
def test_a_start_is_seen_as_it_is(setup, seed, change):
    setup = change(setup)
    layout = load_layout("random", setup.board, seed)
    with closing(Bench(setup, layout, seed)) as bench:
        bench.wait(0.4)
        assert bench.seen.fluents == start_observation(setup.board, layout).fluents
        assert max(map(bench.ring_error, layout)) < 0.0005
        for name, top in bench.world.peg_tops.items():
            assert bench.scene.pegs[name] == pytest.approx(bench.as_seen(top), abs=0.0004)
        assert all(tool.sure for tool in bench.scene.tools.values())
        assert max(map(bench.tool_error, ARMS)) < 0.001


@pytest.mark.parametrize("seed", range(3))
def test_clutter_and_coloured_pegs_are_no_rings(setup, seed):
    with closing(Bench(setup, {"red": "grey1"}, seed)) as bench:
        bench.wait(0.4)
    assert bench.seen.rings == {"red"}


@pytest.mark.parametrize(("conditions", "limit"), [("realistic", 0.0006), ("nominal", 0.0003)])
def test_the_estimate_follows_an_arm_from_pose_to_pose(setup, conditions, limit):
    with closing(Bench(setup, {"red": "grey1"}, 4, conditions)) as bench:
        for point, turn in [((0.01, 0.0, 0.035), 0), ((0.005, 0.0, 0.008), 1.2)]:
            bench.go("psm1", np.array(point), turn)
            assert bench.scene.tools["psm1"].sure
            assert bench.tool_error("psm1") < limit
    assert (np.linalg.norm(bench.scene.tools["psm1"].offset) > 0.001) == (conditions != "nominal")


def misreporting(shift):
    def reported(state):
        pose = state.base_from_tool
        return replace(state, base_from_tool=Pose(pose.position + shift, pose.rotation))

    return reported


def test_an_arm_that_slips_is_found_again_but_only_within_the_bound(setup):
    with closing(Bench(setup, {"red": "grey1"}, 5)) as bench:
        bench.go("psm1", np.array([0.01, 0.0, 0.035]))
        bench.reported = misreporting(np.array([-0.0015, 0, -0.0025]))
        bench.wait(1.2)
        assert bench.tool_error("psm1") < 0.0007
        bench.reported = misreporting(np.array([0, 0.025, 0]))
        bench.wait(0.5)
    assert not bench.scene.tools["psm1"].sure
    assert np.linalg.norm(bench.scene.tools["psm1"].offset) < 0.0121


def test_the_correction_can_be_switched_off(setup):
    with closing(Bench(setup, {"red": "grey1"}, correct_arms=False)) as bench:
        bench.wait(0.2)
    assert bench.scene.tools == {}


def test_nothing_changes_while_the_view_is_blocked(setup):
    with closing(Bench(setup, {"red": "grey1", "blue": (0, 0)}, 6)) as bench:
        bench.wait(0.3)
        before = bench.seen
        bench.world.block_view(np.array([0.25, -0.25]))
        bench.simulation.put_ring("red", "grey4")
        bench.wait(1)
        assert (bench.scene.blocked, bench.seen.blocked) == (True, True)
        assert (bench.seen.fluents, bench.seen.rings) == (before.fluents, before.rings)
        bench.world.block_view(None)
        bench.wait(0.2)
    assert not bench.scene.blocked
    assert bench.scene.rings["red"].peg == "grey4"


def test_a_ring_beside_the_board_is_present_but_out_of_reach(setup):
    with closing(Bench(setup, {"red": "grey1", "blue": (0, 0)}, 0, "nominal")) as bench:
        bench.simulation.put_ring("blue", (0.0, -0.068))
        bench.wait(0.5)
        assert bench.ring_error("blue") < 0.0005
    assert not any(each.args[1:] == ("ring", "blue") for each in bench.seen.fluents)


def test_a_ring_is_grasped_by_the_estimate_and_missed_when_it_falls(setup):
    in_hand = Atom.parse("in_hand(psm1,ring,blue)")
    with closing(Bench(setup, {"blue": (0, 0)}, 7)) as bench:
        bench.wait(0.2)
        tube = bench.scene.rings["blue"].pose.position + np.array([0.0085, 0, 0.0005])
        for height, jaw in [(0.03, 0.7), (0.008, 0.7), (0, 0.7), (0, -0.35), (0.03, -0.35)]:
            goal = tube + np.array([0, 0, height]) - bench.scene.tools["psm1"].offset
            bench.go("psm1", goal, jaw=jaw)
        assert bench.simulation.scorer.holders("blue") == ["psm1"]
        assert in_hand in bench.seen.fluents
        assert bench.ring_error("blue") < 0.0005
        bench.world.make_ungrippable("blue", True)
        bench.wait(0.3)
    assert in_hand not in bench.seen.fluents


def test_the_shape_moves_as_its_jacobian_says(setup):
    values = np.array([-0.4, 0.2, 0.13, 0.7, 0.3, -0.5, 0.001, 0.002, 0.003])
    base, rods, shares = setup.robot.arms["psm2"].board_from_base, np.arange(4), np.full(4, 0.7)
    shape = ToolShape(setup.robot.tool, base, values, 0.6)
    points, direction = shape.points(rods, shares), np.array([0.6, -0.48, 0.64])
    jacobian = shape.jacobian(rods, points, np.tile(direction, (4, 1)))
    for column, step in zip(jacobian.T, 1e-7 * np.eye(9), strict=True):
        moved = ToolShape(setup.robot.tool, base, values + step, 0.6).points(rods, shares)
        assert (moved - points) @ direction / 1e-7 == pytest.approx(column, abs=1e-5)
