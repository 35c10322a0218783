from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
from episodes import episode_of, put_ring, run_until, started

from surgical_autonomy.workflows.run import run_episode
from surgical_autonomy.workflows.setup import Setup


def finish(episode):
    reasons = [plan.reason for tick in episode.ticks() for plan in tick.planning.plans]
    return episode.outcome(), reasons


def test_another_board_is_solved():
    setup = Setup.load(board=Path(__file__).parents[1] / "boards/twelve_pegs.yaml")
    outcome, _ = run_episode(setup, setup.scenario("occupied"))
    assert outcome.success
    assert outcome.score.final == {"orange": "orange", "purple": "purple"}


def test_the_same_seed_gives_the_same_episode_and_no_fluent_flickers(setup):
    def trace():
        with closing(episode_of(setup, {"green": "grey1"}, seed=3)) as episode:
            return [
                (tick.joints, tick.perceived[1].fluents)
                for tick in episode.ticks()
                if tick.perceived
            ]

    first = trace()
    assert first == trace()
    changes = Counter(f for (_, before), (_, after) in pairwise(first) for f in before ^ after)
    assert max(changes.values()) == 2


def test_a_ring_is_freed_from_under_the_ring_placed_before_it(setup):
    with closing(episode_of(setup, {"blue": "red", "red": (0.0204, -0.0156)})) as episode:
        assert finish(episode)[0].success


def test_a_ring_that_is_moved_during_the_grasp_is_fetched_again(setup):
    with closing(episode_of(setup, {"red": (0.02, 0.0)})) as episode:
        run_until(episode, started("grasp(psm1,ring,red)"))
        put_ring(episode.simulation.world, "red", -0.01, 0.0)
        outcome, reasons = finish(episode)
    assert outcome.success
    assert "the red ring did not go with psm1" in reasons[0]
    assert outcome.status.handovers == 1


@pytest.mark.parametrize(
    ("action", "seconds"),
    [
        ("move(psm1,ring,green)", 1.1),
        ("grasp(psm1,ring,green)", 0.1),
        ("extract(psm1,ring,green)", 0.2),
        ("move(psm1,center)", 0.3),
        ("grasp(psm2,ring,green)", 0.2),
        ("release(psm1)", 0.1),
        ("release(psm1)", 0.25),
        ("release(psm2)", 0.3),
    ],
)
def test_a_pause_in_any_phase_can_be_resumed(setup, action, seconds):
    with closing(episode_of(setup, {"green": "grey1"})) as episode:
        begun = run_until(episode, started(action)).time
        run_until(episode, lambda tick: tick.time >= begun + seconds)
        episode.executive.pause("test")
        tick = run_until(episode, lambda tick: tick.time >= begun + seconds + 1)
        assert tick.control.setpoints == []
        assert episode.executive.start(tick.time) is None
        outcome, _ = finish(episode)
    assert outcome.success, outcome.reason


@pytest.mark.parametrize("speed", ["1", "0.5"])
def test_each_action_starts_in_a_perceived_state_that_permits_it(setup, speed):
    layout, planner = {"green": "grey1"}, setup.planner()
    with closing(episode_of(setup.at_speed(speed), layout, conditions="realistic")) as episode:
        ticks = [(tick.perceived, tick.control.statuses) for tick in episode.ticks()]
        assert episode.outcome().success
    seen = [perceived[1] for perceived, _ in ticks if perceived]
    statuses = [status for _, statuses in ticks for status in statuses]
    assert [status.state for status in statuses] == ["running", "succeeded"] * 9
    assert all(early.time <= late.time for early, late in pairwise(statuses))
    for status in statuses[::2]:
        fluents = [each.fluents for each in seen if each.time <= status.time][-1]
        assert planner.outcome(fluents, status.action) is not None, status


def test_a_ring_that_slips_is_fetched_again_and_so_is_a_placed_one(setup):
    with closing(episode_of(setup, {"red": "grey1", "blue": "blue"})) as episode:
        world = episode.simulation.world
        run_until(episode, started("move(psm1,peg,red)"))
        episode.simulation.put_ring("red", (0.0, 0.0))
        episode.simulation.put_ring("blue", "grey2")
        outcome, reasons = finish(episode)
        assert world.time < 12
    assert outcome.success
    assert len(reasons) == 1


def test_a_ring_beyond_reach_is_named_once_the_other_is_placed(setup):
    with closing(episode_of(setup, {"red": "grey1", "blue": "grey2"})) as episode:
        run_until(episode, lambda tick: tick.planning.requests)
        episode.simulation.put_ring("blue", (0.0, -0.059))
        outcome, _ = finish(episode)
    assert (outcome.cause, outcome.reason) == ("no_plan", "no arm reaches the blue ring")
    assert outcome.score.final["red"] == "red"
