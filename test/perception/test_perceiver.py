from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from episodes import episode_of, put_ring, run_until, started

from surgical_autonomy.perception.overlay import draw_overlay
from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario, load_layout, start_observation


class Watching:
    """Perception beside a simulator whose arms stay parked."""

    def __init__(self, setup, layout, true_board=None):
        scenario = Scenario("test", layout, 0, "nominal")
        settings = setup.settings
        self.simulation = Simulation(
            true_board or setup.board, setup.robot, settings.simulator, scenario
        )
        self.world, self.close = self.simulation.world, self.simulation.close
        self.perceiver = Perceiver(setup.board, setup.robot, settings.perception)

    def look(self, change=lambda frame: frame, frames=1):
        for _ in range(frames):
            while (frame := self.simulation.tick()) is None:
                pass
            for arm in ARMS:
                self.perceiver.arms.add(arm, self.world.measured(arm))
            self.frame = change(frame)
            perceived = self.perceiver.observe(self.frame)
        return perceived


def covered(rows=slice(None), columns=slice(None)):
    def cover(frame):
        frame.colour[rows, columns], frame.depth[rows, columns] = 90, 120
        return frame

    return cover


@pytest.mark.parametrize("seed", range(6))
def test_poses_and_fluents_of_a_start(setup, seed):
    layout = load_layout("random", setup.board, seed)
    with closing(Watching(setup, layout)) as watching:
        scene, seen = watching.look()
    assert seen.fluents == start_observation(setup.board, layout).fluents
    for name, ring in scene.rings.items():
        truth = watching.world.ring_pose(name)
        assert np.linalg.norm(ring.pose.position - truth.position) < 0.0005
        assert ring.pose.rotation[2, 2] > np.cos(np.radians(3))


def test_pegs_are_measured_not_assumed(setup):
    pegs = dict(setup.board.pegs)
    pegs["grey2"] = pegs["grey2"].model_copy(update={"at": (0.0164, -0.0343)})
    del pegs["grey3"]
    true_board = setup.board.model_copy(update={"pegs": pegs})
    with closing(Watching(setup, {"red": "grey2"}, true_board)) as watching:
        scene, seen = watching.look()
    assert set(scene.pegs) == set(pegs)
    for name, top in scene.pegs.items():
        assert top[:2] == pytest.approx(pegs[name].at, abs=0.0003)
    assert seen.rings == {"red"}, "a coloured peg is no ring"
    assert Atom.parse("reachable(psm2,peg,grey3)") not in seen.fluents


def test_float_depth_with_holes_gives_the_same_scene(setup):
    def as_metres(frame):
        depth = frame.depth.astype(np.float32) / 1000
        depth[::3, ::2], depth[1::7, 1::2] = np.nan, np.inf
        return replace(frame, depth=depth)

    with closing(Watching(setup, {"red": "grey1", "blue": (0, 0)})) as watching:
        (scene, seen), (again, seen_again) = watching.look(), watching.look(as_metres)
    assert seen.fluents == seen_again.fluents
    assert again.rings["blue"].visible
    assert again.rings["blue"].pose.position == pytest.approx(
        scene.rings["blue"].pose.position, abs=2e-4
    )


def test_a_half_hidden_ring_is_found_and_a_hidden_one_remembered(setup):
    with closing(Watching(setup, {"red": "grey1", "blue": (0, 0)})) as watching:
        scene, before = watching.look(covered(columns=slice(280, 320), rows=slice(200, 280)))
        assert scene.rings["blue"].pose.position == pytest.approx([0, 0, 0.0015], abs=0.0005)
        scene, after = watching.look(covered(), frames=20)
    assert not any(ring.visible for ring in scene.rings.values())
    assert (after.fluents, after.rings) == (before.fluents, before.rings)


def test_a_ring_that_was_taken_away_is_forgotten(setup):
    with closing(Watching(setup, {"red": "grey1", "blue": (0, 0)})) as watching:
        watching.look()
        put_ring(watching.world, "red", 0.4, 0.0)
        assert watching.look()[1].rings == {"red", "blue"}
        assert watching.look(frames=6)[1].rings == {"blue"}


def test_reach_does_not_flicker_at_the_edge_of_a_region(setup):
    with closing(Watching(setup, {"blue": (0.00822, 0)})) as watching:
        history = [watching.look()[1].fluents for _ in range(30)]
    assert sum(a != b for a, b in pairwise(history)) <= 1


def test_a_hidden_ring_goes_with_the_gripper_that_holds_it(setup):
    with closing(episode_of(setup, {"red": "grey1"})) as episode:
        run_until(episode, started("extract(psm1,ring,red)"))
        observe = episode.perceiver.observe

        def without_red(frame):
            red = frame.colour[..., 0] // 2 > frame.colour[..., 1]
            frame.colour[red], frame.depth[red] = 90, 0
            return observe(frame)

        episode.perceiver.observe = without_red
        run_until(episode, started("release(psm1)"))
        ring = run_until(episode, lambda tick: tick.perceived).perceived[0].rings["red"]
        truth = episode.simulation.world.ring_pose("red")
    assert (ring.visible, ring.held_by) == (False, ("psm1",))
    assert np.linalg.norm(ring.pose.position - truth.position) < 0.001


def test_open_jaws_are_not_at_the_ring_that_they_dropped(setup):
    with closing(episode_of(setup, {"red": (0.02, 0.0)})) as episode:
        run_until(episode, started("release(psm1)"))
        tick = run_until(episode, lambda tick: tick.perceived and tick.measured["psm1"].jaw > 0.65)
    assert not any(fluent.name == "at" for fluent in tick.perceived[1].fluents)


def test_frames_that_cannot_be_used(setup):
    with closing(Watching(setup, {"red": "grey1"})) as watching:
        assert watching.look(lambda frame: replace(frame, time=frame.time + 5)) is None
        with pytest.raises(InputError, match=r"depth 320x240.*aligned"):
            watching.look(lambda frame: replace(frame, depth=frame.depth[::2, ::2]))


def test_the_overlay_outlines_the_ring_where_it_is(setup):
    with closing(Watching(setup, {"blue": (0, 0)})) as watching:
        scene, _ = watching.look()
    frame = watching.frame
    image = draw_overlay(frame, scene, setup.board, setup.robot.camera.board_from_camera)
    blue = (frame.colour[..., 2] > 150) & (frame.colour[..., 0] < 70)
    assert np.sum(blue & (image[..., 2] < 100)) > 100
