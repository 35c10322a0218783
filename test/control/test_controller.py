from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from controller_bench import PICK, SHARE, Bench
from episodes import episode_of, peak_rates, run_until, started

from surgical_autonomy.control.guard import Guard
from surgical_autonomy.control.path import Waypoint
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.values import TaskState
from surgical_autonomy.workflows.episode import Episode


@pytest.fixture
def bench(setup):
    with closing(Bench(setup, {"green": "grey1", "red": (0.0, 0.0)})) as made:
        made.wait(0.2)
        yield made


def test_a_handover_stays_within_the_limits(bench):
    last = bench.do(*SHARE, "release(psm1)", "move(psm2,peg,green)", "release(psm2)")
    assert last.state == "succeeded"
    assert bench.scorer.score().final["green"] == "green"
    assert bench.scorer.score().collisions == ()
    for stream in bench.sent.values():
        speed, acceleration = peak_rates(stream)
        assert 0.05 < speed <= 0.1
        assert acceleration <= 0.5
        hinge = np.array([state.base_from_tool.position for state in stream])
        assert np.linalg.norm(np.diff(hinge, 3, axis=0), axis=1).max() * 100**3 <= 20
        assert np.abs(np.diff([state.jaw for state in stream])).max() * 100 <= 5


@pytest.mark.parametrize(
    ("before", "action", "reason"),
    [
        (PICK[:2], "move(psm1,peg,red)", "drag the green ring on the grey1 peg"),
        (PICK[:2], "move(psm1,center)", "drag the green ring on the grey1 peg"),
        (SHARE, "move(psm2,peg,green)", "which both grippers hold"),
        (SHARE, "extract(psm1,ring,green)", "which both grippers hold"),
        (PICK, "move(psm1,ring,red)", "gripper closed"),
        ([], "move(psm1,peg,green)", "outside its workspace"),
        ([], "move(psm1,ring,blue)", "not in view"),
        ([], "grasp(psm1,ring,red)", "not between the jaws"),
        ([], "extract(psm1,ring,red)", "does not hold"),
        ([], "wave(psm1)", "not an action"),
        ([], "release(psm3)", "no arm psm3"),
    ],
)
def test_an_unsafe_action_is_refused_without_moving(bench, before, action, reason):
    if before:
        bench.do(*before)
    count = sum(map(len, bench.sent.values()))
    status = bench.do(action)
    assert (status.state, sum(map(len, bench.sent.values()))) == ("failed", count)
    assert reason in status.reason


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("psm2", "no fresh state from psm2"),
        ("scene", "no fresh scene"),
        ("planner", "no fresh heartbeat"),
        ("motors", "from its setpoint"),
        (TaskState.PAUSED, "paused"),
        (TaskState.ABORTED, "aborted"),
    ],
)
def test_a_fault_brakes_the_arm_and_keeps_the_grip(bench, fault, reason):
    bench.do(*PICK)
    bench.request("move(psm1,peg,blue)")
    bench.wait(0.2)
    if isinstance(fault, TaskState):
        bench.state = fault
    bench.cut.add(fault)
    bench.wait(0.8)
    assert bench.ended[-1].state == "interrupted"
    assert reason in bench.ended[-1].reason
    stream = bench.sent["psm1"]
    assert peak_rates([*stream, stream[-1]])[1] <= 0.5

    count, bench.cut, bench.state = len(stream), set(), TaskState.RUNNING
    bench.wait(0.5)
    assert len(stream) == count, "it must not resume by itself"
    assert bench.scorer.holders("green") == ["psm1"]


def test_nothing_moves_unless_the_task_is_running(bench):
    bench.state = TaskState.WAITING
    assert bench.do("move(psm1,ring,green)").state == "interrupted"
    assert bench.sent["psm1"] == []


def test_an_arm_that_is_in_the_way_moves_aside_and_does_not_let_go_there(bench):
    assert bench.do(*PICK, "move(psm1,center)", "move(psm2,ring,red)").state == "succeeded"
    assert bench.world.ring_pose("green").position[0] > 0.03
    ended = bench.do("release(psm1)")
    assert (ended.state, ended.reason) == ("failed", "psm1 had to make way for psm2")
    assert bench.scorer.holders("green") == ["psm1"]
    assert bench.scorer.score().collisions == ()


def test_arms_that_wait_for_each_other_part_and_drop_no_ring(setup):
    """One arm's ring hangs over the other's, which lies beside the peg that the first needs."""
    size = setup.board.ring_size.model_copy(update={"diameter": 0.015})
    small = replace(setup, board=setup.board.model_copy(update={"ring_size": size}))
    with closing(Episode(small, small.scenario("random", 44008, "realistic"))) as episode:
        run_until(episode, started("move(psm1,ring,red)"))
        assert episode.simulation.scorer.peg_through("blue") == "grey1"
        assert episode.simulation.scorer.score().collisions == ()


def test_a_narrowly_better_fit_of_the_tool_does_not_send_it_into_the_board(setup):
    with closing(Episode(setup, setup.scenario("random", 52021, "disturbed"))) as episode:
        run_until(episode, lambda tick: tick.time > 2)
        assert episode.simulation.scorer.score().collisions == ()


def test_the_arms_work_at_once(setup):
    with closing(episode_of(setup, {"red": "grey1", "green": "grey3"})) as episode:
        run_until(episode, started("extract(psm1,ring,red)"))
        assert {arm for arm, _ in episode.tick().control.setpoints} == set(ARMS)


def waypoint(setup, arm, *point):
    return Waypoint(setup.robot.tool.pinching(np.array(point), setup.robot.arms[arm].side()), 0.0)


@pytest.mark.parametrize(
    ("start", "shift", "problem"),
    [
        ((0.03, 0, 0.04), (0.00004, 0, 0), None),
        ((0.03, 0, 0.04), (0.00004, 0.00004, 0), "0.5 m/s²"),
        ((0.03, 0, 0.04), (0.0008, 0.0008, 0), "0.1 m/s"),
        ((0.03, 0, 0.04), (np.nan, 0, 0), "not finite"),
        ((0.03, 0, 0.0), (0, 0, -0.00001), "press the board"),
        ((0.03, 0, 0.0), (0, 0, 0.00001), None),
        ((0.09, 0, 0.04), (0.00001, 0, 0), "workspace"),
        ((0.09, 0, 0.04), (-0.00001, 0, 0), None),
        ((-0.018, 0, 0.04), (0, 0, 0), "the other arm"),
    ],
)
def test_the_guard_checks_each_setpoint(setup, start, shift, problem):
    guard = Guard(setup.board, setup.robot, setup.settings.arm_controller)
    guard.begin("psm1", waypoint(setup, "psm1", *start), 0.0)
    setpoint = waypoint(setup, "psm1", *np.add(start, shift))
    found = guard.admit("psm1", setpoint, waypoint(setup, "psm2", -0.02, 0, 0.04), 0.01)
    assert found is None if problem is None else problem in found


def test_the_guard_knows_the_joint_limits(setup):
    guard = Guard(setup.board, setup.robot, setup.settings.arm_controller)
    upright = waypoint(setup, "psm1", 0.03, 0, 0.04)
    flipped = upright.pose @ Pose(np.zeros(3), np.diag([1.0, -1.0, -1.0]))
    assert "wrist_yaw joint" in guard.check_path("psm1", [replace(upright, pose=flipped)])
    assert "jaw joint" in guard.check_path("psm1", [replace(upright, jaw=2.0)])


def test_the_guard_keeps_floor_and_gap_where_the_arm_truly_is(setup):
    guard = Guard(setup.board, setup.robot, setup.settings.arm_controller)
    high, low = (waypoint(setup, "psm1", 0.0, 0, height) for height in (0.00303, 0.003))
    other = waypoint(setup, "psm2", -0.02, 0, 0.003)
    for offset, problem in [
        ((0, 0, -0.003), "press the board"),
        ((-0.016, 0, 0), "the other arm"),
        ((0, 0, 0), None),
    ]:
        guard.begin("psm1", high, 0.0)
        found = guard.admit("psm1", low, other, 0.01, np.array(offset))
        assert found is None if problem is None else problem in found
