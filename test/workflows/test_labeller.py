"""The labeller on scripted sightings: what people do, and the simulated person does not."""

import numpy as np
import pytest

from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.layout import start_observation
from surgical_autonomy.workflows.labelling.effects import Sighting
from surgical_autonomy.workflows.labelling.labeller import Labeller, Watched

SECONDS = 9
ON_GREY, ON_RED = "on(ring,red,peg,grey1)", "on(ring,red,peg,red)"
HELD, CLOSED = "in_hand(psm1,ring,red)", "closed_gripper(psm1)"
TUBE, RAISED, OVER_RED = (0.022, 0.0323, 0.002), (0.022, 0.0323, 0.03), (0.041, 0.0134, 0.03)
PATH = {
    0.5: (0.05, 0.02, 0.04),
    1.7: TUBE,
    2.5: TUBE,
    3.3: RAISED,
    4.5: OVER_RED,
    5.5: OVER_RED,
    6.3: (0.041, 0.0134, 0.005),
}
TRANSFER = {ON_GREY: [(0, 3)], CLOSED: [(2, 7)], HELD: [(2, 7)], ON_RED: [(6, SECONDS)]}
TAKE = ["move(psm1,ring,red)", "grasp(psm1,ring,red)", "extract(psm1,ring,red)"]
PLACE = ["move(psm1,peg,red)", "release(psm1)"]


@pytest.fixture(params=[True, False], ids=["encodings", "no encodings"])
def steps(setup, request):
    """The steps for fluents that hold in the given spans, while psm1 follows `PATH`."""

    def steps(spans, seen_at=lambda time: True):
        def holding(time):
            return {f for f, times in spans.items() if any(a <= time < b for a, b in times)}

        board, robot = setup.board, setup.robot
        start = start_observation(board, {"red": "grey1"}).fluents - {Atom.parse(ON_GREY)}
        rings = {"red": Pose(np.array([0.0134, 0.0323, 0.0015]), np.eye(3))}
        seen = [
            Sighting(time, start | set(map(Atom.parse, holding(time))), rings)
            for time in np.arange(10 * SECONDS) / 10
            if seen_at(time)
        ]
        arms = {arm: [] for arm in ARMS}
        for time in np.arange(50 * SECONDS) / 50:
            point = [np.interp(time, [*PATH], axis) for axis in zip(*PATH.values(), strict=True)]
            moving = robot.tool.pinching(np.array(point), robot.arms["psm1"].side())
            jaw = 0.7 - 0.4 * (CLOSED in holding(time))
            for arm, pose, angle in ("psm1", moving, jaw), ("psm2", robot.parked("psm2"), 0.7):
                pose = robot.arms[arm].base_from_board @ pose
                arms[arm].append([time, *pose.position, *pose.quaternion(), angle])
        watched = Watched(board, robot, seen, {arm: np.array(rows) for arm, rows in arms.items()})
        return Labeller(encodings=request.param).steps(watched)

    return steps


def names(steps):
    return [str(step.action) for step in steps]


def test_a_person_need_not_stop_where_perception_says_at(steps):
    found = steps(TRANSFER)
    assert names(found) == TAKE + PLACE
    assert [step.time for step in found] == pytest.approx([0.5, 1.9, 2.5, 3.3, 5.5], abs=0.35)
    assert Atom.parse("at(psm1,ring,red)") in found[1].fluents
    assert Atom.parse("at(psm1,peg,red)") in found[4].fluents


def test_fluents_that_flicker_for_a_frame_are_no_actions(steps):
    flickers = {ON_GREY: [(0, 3), (3.5, 3.55)], CLOSED: [(1, 1.05), (2, 4), (4.05, 7)]}
    found = steps(TRANSFER | flickers | {HELD: [(2, 4), (4.05, 7)]})
    assert names(found) == TAKE + PLACE


def test_a_ring_may_be_dropped_onto_its_peg(steps):
    found = steps(TRANSFER | {CLOSED: [(2, 5)], HELD: [(2, 5)], ON_RED: [(5.2, SECONDS)]})
    assert names(found) == TAKE + PLACE
    assert {step.outcome for step in found} == {"succeeded"}


def test_a_drop_beside_the_pegs_is_no_example(steps):
    found = steps(TRANSFER | {CLOSED: [(2, 5)], HELD: [(2, 5)], ON_RED: []})
    assert (names(found), found[-1].outcome) == ([*TAKE, "release(psm1)"], "failed")


def test_after_a_slip_the_state_is_what_was_seen_and_the_label_is_doubted(steps):
    found = steps(TRANSFER | {HELD: [(2, 4)], ON_RED: []})
    assert names(found) == [*TAKE, "release(psm1)"]
    assert Atom.parse(HELD) not in found[-1].fluents
    assert found[-1].doubtful


def test_closing_far_from_any_ring_is_no_grasp(steps):
    found = steps({ON_GREY: [(0, SECONDS)], CLOSED: [(5, 6)]})
    assert names(found) == ["release(psm1)"]
    assert Atom.parse(CLOSED) in found[0].fluents


def test_a_recording_may_begin_and_end_in_the_middle(steps):
    assert names(steps(TRANSFER, lambda time: 2.2 < time < 6.5)) == [TAKE[2], PLACE[0]]


def test_a_label_across_lost_frames_costs_less_to_ignore(steps):
    whole, broken = steps(TRANSFER), steps(TRANSFER, lambda time: not 3.5 < time < 4.5)
    assert names(broken) == names(whole)
    assert broken[3].penalty < whole[3].penalty
    assert (broken[0].doubtful, broken[3].doubtful) == (False, True)
