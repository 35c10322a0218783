"""The simulated person, without the camera."""

import numpy as np

from surgical_autonomy.sim.demonstrator import Demonstrator
from surgical_autonomy.sim.flaws import Flaws
from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.atoms import Atom

TRANSFER = """move(psm1,ring,red) grasp(psm1,ring,red) extract(psm1,ring,red) move(psm1,peg,red)
release(psm1)"""


def demonstrate(setup, seed, conditions="nominal"):
    """The person's actions, the score, and the paths of both tools."""
    board, robot, settings = setup.board, setup.robot, setup.settings.simulator
    flaws = Flaws.draw(board, robot, settings.conditions_named(conditions), seed)
    world = World(board, robot, {"red": "grey1"}, settings, flaws)
    scorer = Scorer(world, settings.collision_force)
    person, paths = Demonstrator(world, scorer, map(Atom.parse, TRANSFER.split()), seed), []
    while not person.finished:
        person.step()
        world.step()
        scorer.watch()
        paths.append([world.tool_pose(arm).position for arm in robot.arms])
    return person.performed, scorer.score(), np.array(paths)


def test_a_seed_is_one_person_whose_idle_hand_is_never_still(setup):
    performed, score, paths = demonstrate(setup, 1)
    assert score.success
    assert demonstrate(setup, 1)[0] == performed != demonstrate(setup, 2)[0]
    idle = np.linalg.norm(paths[100:, 1] - paths[100:, 1].mean(axis=0), axis=1)
    assert 5e-5 < idle.mean() < idle.max() < 1e-3


def test_the_person_allows_for_what_the_arm_and_the_board_get_wrong(setup):
    assert demonstrate(setup, 3, "realistic")[1].success
