import math
from contextlib import closing

import numpy as np
import pytest

from surgical_autonomy.sim.flaws import Flaws, Transmission
from surgical_autonomy.sim.mishaps import Mishaps
from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import Document
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.settings import settings_from

LAYOUT = {"red": "red", "blue": (0.0, 0.0)}


def flaws_of(setup, seed, **changes):
    conditions = setup.settings.simulator.conditions["realistic"].model_copy(update=changes)
    return Flaws.draw(setup.board, setup.robot, conditions, seed)


def simulation_of(setup, seed, conditions="realistic", **changes):
    settings = setup.settings.simulator.model_copy(update=changes)
    scenario = Scenario("test", LAYOUT, seed, conditions)
    return closing(Simulation(setup.board, setup.robot, settings, scenario))


def frames(simulation, seconds):
    ticks = range(round(100 * seconds))
    return [(simulation.world.time, frame) for _ in ticks if (frame := simulation.tick())]


def go(world, arm, point, jaw=0.7, after_each_tick=lambda: None):
    tool, profile = world.robot.tool_of(arm), world.robot.arms[arm]
    start = tool.pinch_point(profile.board_from_base @ world.setpoint(arm).base_from_tool)
    world.servo_jaw(arm, jaw)
    for between in [*np.linspace(start, point, 60), *[np.array(point)] * 20]:
        world.servo_cp(arm, profile.base_from_board @ tool.pinching(between, profile.side()))
        world.step()
        after_each_tick()


@pytest.mark.parametrize("seed", range(3))
def test_an_arm_reports_its_goal_but_is_about_3_mm_from_it(setup, seed):
    world = World(setup.board, setup.robot, {}, setup.settings.simulator, flaws_of(setup, seed))
    tool, base, errors = setup.robot.tool, setup.robot.arms["psm1"].board_from_base, []
    for point in np.random.default_rng(0).uniform((0, -0.05, 0.03), (0.05, 0.05, 0.035), (8, 3)):
        go(world, "psm1", point)
        reported = tool.pinch_point(base @ world.measured("psm1").base_from_tool)
        assert reported == pytest.approx(point, abs=5e-5)
        errors.append(tool.pinch_point(world.tool_pose("psm1")) - reported)
    assert np.linalg.norm(errors, axis=1).mean() == pytest.approx(0.003, abs=0.0009)
    assert np.ptp(errors, axis=0).max() > 0.0004, "the error depends on the pose"


def test_a_joint_stands_still_while_its_motor_crosses_the_backlash():
    cables, motor, joints = Transmission(np.full(6, 0.1), np.full(6, 0.04)), 0.0, []
    for change in (1, -0.03, -0.03):
        cables.turn_motors(np.full(6, change))
        motor += change
        joints.append(motor + cables.error[0])
    assert joints == pytest.approx([1.08, 1.08, 1.06])


def test_the_camera_and_the_board_are_off_by_the_stated_amounts(setup):
    drawn = [flaws_of(setup, seed, tip_error=0) for seed in range(100)]

    def sizes(pose):
        turn = math.acos((np.trace(pose.rotation) - 1) / 2)
        return 1000 * np.linalg.norm(pose.position), math.degrees(turn)

    assert np.allclose([sizes(each.camera_error) for each in drawn], (1, 0.5), atol=0.001)
    most = np.max([sizes(each.world_from_board) for each in drawn], axis=0)
    assert (most > 4.8).all()
    assert (most < 5.001).all()


def test_switching_one_flaw_off_leaves_the_others(setup):
    whole, part = flaws_of(setup, 3), flaws_of(setup, 3, board_shift=0, clutter=0)
    assert (whole.transmissions["psm2"].error == part.transmissions["psm2"].error).all()
    assert (whole.world_from_board.rotation == part.world_from_board.rotation).all()


def test_frames_come_late_noisy_and_holed_and_the_same_for_a_seed(setup):
    with simulation_of(setup, 1) as one, simulation_of(setup, 1) as other:
        first, again = frames(one, 1.09), frames(other, 0.2)
    delays = [round(arrival - frame.time, 6) for arrival, frame in first]
    assert [frame.time for _, frame in first] == pytest.approx(np.arange(1, 11) / 10)
    assert 0.03 <= min(delays) < max(delays) <= 0.08
    assert np.array_equal(first[0][1].depth, again[0][1].depth)
    centre = np.array([frame.depth[225:255, 280:360] for _, frame in first], float)
    assert 0.01 < np.mean(centre == 0) < 0.1
    centre[centre == 0] = np.nan
    assert 0.6 < np.nanmedian(np.nanstd(centre, axis=0, ddof=1)) < 0.8
    assert abs(first[0][1].colour.mean() / first[-1][1].colour.mean() - 1) > 0.02


def test_what_is_nearer_than_the_nearest_range_has_no_depth(setup):
    with simulation_of(setup, 0, "nominal", nearest_range=0.25) as simulation:
        depth = frames(simulation, 0.1)[0][1].depth
    assert not depth[300:].any()
    assert depth[100:180, 300:340].all()


def test_the_scorer_follows_a_moved_board_and_excuses_a_person(setup):
    with simulation_of(setup, 2) as simulation:
        for ring, place in [("red", (0.0, 0.02)), ("blue", "blue"), ("red", "red")]:
            simulation.put_ring(ring, place)
            simulation.tick()
        assert simulation.scorer.score().success
        at = simulation.world.ring_pose("blue").position[:2]
        assert at == pytest.approx(simulation.world.peg_tops["blue"][:2], abs=1e-4)
        assert math.dist(at, setup.board.pegs["blue"].at) > 0.002


def test_each_mishap_happens_and_none_is_blamed_on_the_robot(setup):
    happened = set()
    for seed in range(6):
        world = World(setup.board, setup.robot, LAYOUT, setup.settings.simulator)
        scorer = Scorer(world, 3.0)
        mishaps = Mishaps(world, scorer, LAYOUT, 2, seed)

        def watch(scorer=scorer, mishaps=mishaps):
            scorer.watch()
            mishaps.step()

        over, at = (0.0085, 0, 0.035), (0.0085, 0, 0.002)
        for point, jaw in [(over, 0.7), (at, 0.7), (at, -0.35), *[((0, -0.01, 0.04), -0.35)] * 3]:
            go(world, "psm1", point, jaw, watch)
        log = " ".join(mishaps.log)
        assert 1 <= len(mishaps.log) <= 2
        assert scorer.score().collisions == ()
        assert ("slipped" in log) == (world.ring_pose("blue").position[2] < 0.025)
        assert ("moved the red" in log) == (scorer.peg_through("red") != "red")
        happened |= {word for word in ("slipped", "moved", "blocked") if word in log}
    assert len(happened) == 3


def test_conditions_extend_others():
    def conditions(text):
        document = Document.parse(f"simulator:\n  conditions:\n    {text}", "mine.yaml")
        return settings_from(document).simulator.conditions

    changed = conditions("realistic: {tip_error: 0.005}")
    assert (changed["disturbed"].tip_error, changed["disturbed"].mishaps) == (0.005, 2)
    assert conditions("dim: {extends: Nominal, brightness_change: 0.6}")["dim"].colour_noise == 3
    with pytest.raises(InputError, match=r"line 3.*did you mean 'realistic'"):
        conditions("mine: {extends: realistik}")
