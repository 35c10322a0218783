from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from rigs import frames, moved

from surgical_autonomy.perception.drift import DriftMonitor
from surgical_autonomy.sim.operator import SimulatedOperator
from surgical_autonomy.sim.simulation import Simulation


def view_after(setup, motion):
    return frames(setup, camera=motion @ setup.robot.camera.board_from_camera)[0]


def findings(setup, views):
    monitor = DriftMonitor(setup.board, setup.robot)
    return [monitor.check(replace(view, time=0.1 * index)) for index, view in enumerate(views)]


@pytest.fixture(scope="module")
def still(setup):
    return view_after(setup, moved())


@pytest.mark.parametrize(
    "motion",
    [
        moved(x=10.2),
        moved(y=-10.2),
        moved(z=10.2),
        moved(z=-60),
        moved(x=200),
        moved(about_z=45),
        moved(about_z=180),
    ],
)
def test_a_move_is_noticed_within_half_a_second_and_forgiven_once_undone(setup, still, motion):
    found = findings(setup, [still] + [view_after(setup, motion)] * 5 + [still] * 3)
    assert "has moved" in found[5]
    assert (found[0], found[-1]) == (None, None)


def test_a_move_counts_from_where_the_board_first_stood_too(setup):
    before, after = view_after(setup, moved(x=-5)), view_after(setup, moved(x=6))
    assert not any(findings(setup, [after] * 6))
    assert "by 11 mm" in findings(setup, [before] + [after] * 5)[-1]


def test_the_worst_of_the_realistic_errors_is_no_move(setup):
    assert not any(findings(setup, [view_after(setup, moved(x=8.5, about_z=5.5))] * 6))


@pytest.mark.parametrize("depth", [0, 100, 200])
@pytest.mark.parametrize("columns", [slice(0, 320), slice(0, 420), slice(None)])
def test_a_blocked_view_is_no_move_even_from_the_start(setup, depth, columns):
    view = view_after(setup, moved(x=5, about_z=5))
    view.depth[:, columns] = depth
    assert not any(findings(setup, [view] * 6))


def test_arms_among_the_pegs_are_no_move(setup):
    scenario = setup.scenario("standard", 1, "realistic")
    with closing(Simulation(setup.board, setup.robot, setup.settings.simulator, scenario)) as lab:
        views = []
        operator = SimulatedOperator(lab.world, lambda *_: views.append(lab.tick()))
        for peg in ("blue", "grey4", "green"):
            operator.touch("psm1", peg)
    views = [view for view in views if view]
    assert not any(findings(setup, views))
    monitor = DriftMonitor(setup.board, setup.robot)
    places = [monitor.locate(view).position for view in views]
    assert np.ptp(places, axis=0).max() < 0.001
