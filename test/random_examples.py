"""Examples in bulk, labelled by the plain-Python model of the task, with some labels flipped."""

import random
from collections import defaultdict

from planning_oracle import successors

from surgical_autonomy.task.atoms import ARMS, atom
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.axioms.checks import missed_grasps
from surgical_autonomy.workflows.axioms.executions import Execution, Step

WALKS, WALK_LENGTH = 150, 60
KINDS = [("move", "ring"), ("move", "peg"), ("move", "center")]
KINDS += [("grasp", "ring"), ("extract", "ring"), ("release",)]


def walk(board, chance):
    """Random legal actions, each kind as likely as another, with a missed grasp now and then."""
    state = start_observation(board, load_layout("random", board, chance.randrange(2**32))).fluents
    for _ in range(WALK_LENGTH):
        options, by_kind = successors(state), defaultdict(list)
        for action in sorted(options):
            by_kind[action.name, action.args[1:2]].append(options[action])
        misses = list(missed_grasps(state)) if chance.random() < 0.1 else []
        yield (state := chance.choice(misses or chance.choice(list(by_kind.values()))))


def situation(state, arm):
    """What is true of an arm and of the ring that it is at, without the names."""
    rings = {f.args[2] for f in state if f.name == "at" and f.args[:2] == (arm, "ring")}
    own = {(f.name, f.args[1:2]) for f in state if f.args[0] == arm and f.name != "reachable"}
    of_ring = {
        (f.name, ("others",))
        for f in state
        for ring in rings
        if f.args[0] != arm and f.name != "reachable"
        if ring == (f.args[1] if f.name == "on" else f.args[-1]) and "ring" in f.args
    }
    return tuple(sorted(own | of_ring))


def random_action(board, state, arm, chance):
    """Mostly one that names something which the arm is at, or else within its reach."""
    name, *sort = chance.choice(KINDS)
    if sort not in (["ring"], ["peg"]):
        return atom(name, arm, *sort)
    relation = "reachable" if name == "move" else "at"
    names = list(board.rings if sort == ["ring"] else board.pegs)
    near = [each for each in names if atom(relation, arm, *sort, each) in state]
    return atom(name, arm, *sort, chance.choice(near if near and chance.random() < 0.75 else names))


def random_execution(board, count, wrong, seed):
    """Every situation is as likely as another, or the rare ones would never be shown."""
    chance, pools = random.Random(seed), defaultdict(list)
    for state in (state for _ in range(WALKS) for state in walk(board, chance)):
        for arm in ARMS:
            pools[situation(state, arm)].append((state, arm))
    flipped, steps = set(chance.sample(range(count), round(wrong * count))), []
    for index in range(count):
        state, arm = chance.choice(chance.choice(list(pools.values())))
        action = random_action(board, state, arm, chance)
        possible = (action in successors(state)) != (index in flipped)
        steps.append(Step(state, action) if possible else Step(state, cannot=(action,)))
    return Execution("random", tuple(steps))
