"""`explore` from no examples, beside trials chosen at random. The reference axioms judge both."""

import argparse
import functools
import itertools
import random
import sys
import time
from pathlib import Path

from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
from surgical_autonomy.planning.rules import reference_rules, unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.axioms.checks import objection
from surgical_autonomy.workflows.explore.errands import Attempt
from surgical_autonomy.workflows.explore.evidence import Evidence
from surgical_autonomy.workflows.explore.exploration import Exploration
from surgical_autonomy.workflows.explore.trials import Laboratory, Trial
from surgical_autonomy.workflows.setup import Setup

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from random_examples import from_random_states, walk

SETUP = Setup.load()
BOARD = SETUP.board
DOMAIN = Transitions(BOARD, unrestricted_rules())
REFERENCE = Transitions(BOARD, reference_rules())
REFERENCE_PLANNER = Planner(BOARD, reference_rules(), 30)
SCENES = range(40000, 41000)
JUDGED_EVERY = 20


@functools.cache
def scene(seed):
    start = start_observation(BOARD, load_layout("random", BOARD, seed))
    return start, len(REFERENCE_PLANNER.plan(start).actions)


def verdicts(rules):
    """For each scene, whether the reference accepts the plan and has no shorter one."""
    planner = Planner(BOARD, rules, 30)
    for start, shortest in map(scene, SCENES):
        try:
            plan = planner.plan(start)
        except (NoPlanError, PlanTimeoutError):
            yield False
        else:
            yield len(plan.actions) == shortest and not objection(REFERENCE, start.fluents, plan)


def uniform(seed):
    """A state of a random walk by legal actions, and any action that would change it."""
    chance = random.Random(seed)
    states = [state for _ in range(100) for state in walk(BOARD, chance)]
    while True:
        state = chance.choice(states)
        actions = [action for action, after in DOMAIN.successors(state) if after != state]
        yield Attempt(state, chance.choice(actions))


def balanced(seed):
    """Rare situations and kinds of action are as likely as common ones."""
    for state, action, _ in from_random_states(BOARD, 10**6, seed):
        if DOMAIN.after(state, (action,)) not in (None, state):
            yield Attempt(state, action)


def by_the_reference(attempt):
    """A cheap stand-in for a trial, which never errs."""
    allowed = REFERENCE.after(attempt.state, (attempt.action,)) is not None
    return Trial(attempt, None if allowed else "forbidden")


def trials_needed(attempts, laboratory, limit):
    """Unlike `explore`, random choice is told when to stop: as soon as its axioms are right."""
    evidence, judged = Evidence(BOARD, DOMAIN), set()
    trials = filter(None, map(laboratory, attempts))
    for count, trial in enumerate(itertools.islice(trials, limit), 1):
        evidence.add(trial)
        if count % JUDGED_EVERY == 0 and (learned := evidence.learn()).rules:
            texts = tuple(axiom.text for axiom in learned.axioms)
            if texts not in judged and all(verdicts(learned.rules)):
                return count
            judged.add(texts)
    return f"over {limit}"


def explored(seed):
    began, wall = time.process_time(), time.perf_counter()
    exploration = Exploration(SETUP, seed=seed)
    trials = list(exploration.trials(1000))
    seconds = f"{time.process_time() - began:.0f}", f"{time.perf_counter() - wall:.0f}"
    print(*exploration.warnings(), *exploration.problems(), sep="\n", file=sys.stderr)
    print(*(axiom.text for axiom in exploration.learned.axioms), sep="\n", file=sys.stderr)
    right = 0 if exploration.problems() else sum(verdicts(exploration.learned.rules))
    return len(trials), sum(bool(each.failure) for each in trials), *seconds, right


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    samplers = {"uniform": uniform, "balanced": balanced}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=["explore", *samplers])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(40000, 40005))
    parser.add_argument("--limit", type=int, default=300, help="trials for random choice")
    parser.add_argument("--stand-in", action="store_true", help="label those without physics")
    options = parser.parse_args()
    if options.method == "explore":
        row("Seed", "Trials", "Failed", "CPU s", "Wall s", "Right plans")
        for seed in options.seeds:
            row(seed, *explored(seed))
    else:
        row("Seed", "Trials needed")
        for seed in options.seeds:
            laboratory = by_the_reference if options.stand_in else Laboratory(SETUP, DOMAIN, seed)
            row(seed, trials_needed(samplers[options.method](seed), laboratory, options.limit))
