"""Actions that are sent ahead, corrections from the camera, and the operator's errands."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from controller_bench import PICK, SHARE, Bench
from episodes import peak_rates

from surgical_autonomy.task.geometry import distance_to_circle
from surgical_autonomy.task.values import ToolEstimate


@pytest.fixture
def bench_of(setup, request):
    def make(*conditions, **options):
        made = Bench(setup, {"green": "grey1"}, *conditions, **options)
        request.addfinalizer(made.close)
        made.wait(0.3)
        return made

    return make


def speeds(stream):
    return (
        np.linalg.norm(np.diff([at.base_from_tool.position for at in stream], axis=0), axis=1) * 100
    )


def unsure(scene):
    return replace(scene, tools={a: replace(at, sure=False) for a, at in scene.tools.items()})


def test_an_extraction_flows_into_the_move_while_the_receiver_comes(bench_of):
    bench = bench_of()
    bench.chain(*SHARE)
    bench.endings(2)
    grasped = len(bench.sent["psm1"])
    bench.endings(4)
    assert speeds(bench.sent["psm1"][grasped + 25 : -30]).min() > 0.05
    assert bench.world.tool_pose("psm2").position[0] > -0.02
    assert bench.endings(6) == ["succeeded"] * 6
    assert bench.scorer.holders("green") == ["psm1", "psm2"]


def test_what_follows_a_failure_is_cancelled(bench_of):
    bench = bench_of()
    bench.chain("grasp(psm1,ring,green)", "extract(psm1,ring,green)", "move(psm2,ring,green)")
    assert bench.endings(3) == ["failed", "cancelled", "cancelled"]
    assert bench.sent == {"psm1": [], "psm2": []}


def test_withdrawn_actions_are_braked_or_never_begun(bench_of):
    bench = bench_of()
    bench.chain(*PICK)
    bench.wait(0.2)
    bench.withdrawn = 3
    assert bench.endings(3) == ["cancelled"] * 3
    assert bench.world.tool_pose("psm1").position[2] > 0.03
    assert peak_rates([*bench.sent["psm1"], bench.sent["psm1"][-1]])[1] <= 0.5


def test_a_giver_keeps_the_ring_until_the_receiver_is_seen_to_have_it(bench_of):
    def unseen(scene):
        ring = scene.rings["green"]
        givers = tuple(arm for arm in ring.held_by if arm == "psm1")
        return replace(scene, rings={"green": replace(ring, held_by=givers)})

    bench = bench_of()
    bench.alter = unseen
    bench.chain(*SHARE, "release(psm1)")
    assert bench.endings(7)[-2:] == ["failed", "cancelled"]
    assert "psm1" in bench.scorer.holders("green")


@pytest.mark.parametrize("doubt", [unsure, lambda scene: replace(scene, blocked=True)])
def test_an_arm_waits_out_a_doubt_and_goes_on_by_itself(bench_of, doubt):
    bench = bench_of()
    bench.chain(*PICK)
    bench.wait(0.15)
    bench.alter = doubt
    bench.wait(1.2)
    assert speeds(bench.sent["psm1"][-60:]).max() < 1e-6
    assert bench.ended == []
    bench.alter = lambda scene: scene
    assert bench.endings(3) == ["succeeded"] * 3
    assert bench.scorer.holders("green") == ["psm1"]


def test_an_arm_that_is_never_surely_seen_stays_above_the_pegs(bench_of):
    bench = bench_of()
    bench.alter = unsure
    bench.wait(0.2)
    status = bench.do(PICK[0])
    assert (status.state, status.reason) == ("failed", "the camera is not sure where psm1 is")
    assert bench.world.tool_pose("psm1").position[2] > 0.037


def test_the_camera_brings_an_erring_arm_onto_the_ring(setup, bench_of):
    def miss(alter):
        bench = bench_of("realistic")
        bench.alter = alter
        bench.wait(0.2)
        bench.do(PICK[0])
        pinch = setup.robot.tool.pinch_point(bench.world.tool_pose("psm1"))
        speed, acceleration = peak_rates(bench.sent["psm1"])
        assert (speed <= 0.1, acceleration <= 0.5) == (True, True)
        return distance_to_circle(
            pinch, bench.world.ring_pose("green"), setup.board.ring_size.radius
        )

    def uncorrected(scene):
        return replace(scene, tools=dict.fromkeys(scene.tools, ToolEstimate(np.zeros(3), True)))

    assert miss(lambda scene: scene) < 0.0012 < miss(uncorrected)


@pytest.mark.parametrize(
    ("place", "state"), [((0.0164, 0.0323), "succeeded"), ((0.0, 0), "failed")]
)
def test_a_ring_is_followed_only_a_little_way(bench_of, place, state):
    bench = bench_of()
    bench.request(PICK[0])
    bench.wait(0.1)
    bench.episode.simulation.put_ring("green", place)
    assert bench.endings(1) == [state]
    if state == "succeeded":
        assert bench.do(*PICK[1:]).state == "succeeded"
        assert abs(bench.world.ring_pose("green").position[0] - place[0]) < 0.001


def test_park_leads_back_from_outside_the_workspace(setup, bench_of):
    bench, arm = bench_of(), setup.robot.arms["psm1"]
    for x in np.linspace(0.05, 0.085, 20):
        outside = setup.robot.tool.pinching(np.array([x, 0.0, 0.015]), arm.side(1.0))
        bench.world.servo_cp("psm1", arm.base_from_board @ outside)
        bench.wait(0.02)
    assert bench.do("open_jaw(psm1)", "park(psm1)", "hover(psm1,peg,red)").state == "succeeded"
    assert bench.scorer.score().collisions == ()


def test_without_the_refusal_a_ring_is_dragged_against_its_peg(setup):
    with closing(Bench(setup, {"green": "grey1"}, refuse_drag=False)) as bench:
        bench.wait(0.3)
        bench.do(*PICK[:2])
        grasped = bench.world.tool_pose("psm1").position
        bench.request("move(psm1,center)")
        bench.wait(0.25)
        assert bench.world.tool_pose("psm1").position[1] < grasped[1] - 0.002
        assert bench.scorer.peg_through("green") == "grey1"
