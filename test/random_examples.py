"""Examples in bulk, drawn from random states or from executions, with some labels flipped."""

import random
from collections import defaultdict

from planning_oracle import successors

from surgical_autonomy.task.atoms import ARMS, atom
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.axioms.checks import missed_grasps
from surgical_autonomy.workflows.axioms.executions import Execution, Step, format_execution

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


def from_random_states(board, count, seed):
    """Labelled by the plain-Python model. Every situation is as likely as another."""
    chance, pools = random.Random(seed), defaultdict(list)
    for state in (state for _ in range(WALKS) for state in walk(board, chance)):
        for arm in ARMS:
            pools[situation(state, arm)].append((state, arm))
    for _ in range(count):
        state, arm = chance.choice(chance.choice(list(pools.values())))
        action = random_action(board, state, arm, chance)
        yield state, action, action in successors(state)


def from_executions(executions, count, seed):
    """Their examples, drawn with replacement."""
    steps = [step for execution in executions for step in execution.steps]
    examples = [(step.fluents, step.action, True) for step in steps if step.action]
    examples += [(step.fluents, action, False) for step in steps for action in step.cannot]
    return random.Random(seed).choices(examples, k=count)


def mislabelled(examples, share, seed):
    """An execution file's text."""
    examples, chance = list(examples), random.Random(f"labels {seed}")
    flipped = set(chance.sample(range(len(examples)), round(share * len(examples))))
    steps = (
        Step(state, action) if possible != (index in flipped) else Step(state, cannot=(action,))
        for index, (state, action, possible) in enumerate(examples)
    )
    return format_execution(Execution("noisy", tuple(steps)))
