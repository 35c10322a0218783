import functools
import pickle
import random

import pytest
from planning_oracle import distances, is_solved, make_board, successors

from surgical_autonomy.planning import search
from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
from surgical_autonomy.planning.rules import load_rules, reference_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.board import load_board
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.task.values import Observation

BOARD = load_board()
RULES = load_rules()
SHARED_PEG = make_board("ab", {"a": 1, "b": -1, "spare": 0})


@pytest.fixture(scope="module")
def planner():
    return Planner(BOARD, RULES, 30)


def scene(name, seed=0):
    return start_observation(BOARD, load_layout(name, BOARD, seed))


def atoms(text):
    return [Atom.parse(word) for word in text.split()]


def after(layout, actions="", plus="", minus=""):
    state = start_observation(BOARD, layout).fluents
    for action in atoms(actions):
        state = successors(state)[action]
    return Observation(0, state.union(atoms(plus)).difference(atoms(minus)), frozenset(layout))


def assert_solves(plan, start):
    """The two actions of a step may end in either order."""
    state = start.fluents
    for step in plan.steps:
        assert len({action.args[0] for action in step}) == len(step)
        (state,) = {
            functools.reduce(lambda now, action: successors(now)[action], order, state)
            for order in (step, step[::-1])
        }
    assert is_solved(state, start.rings)


def length(planner, state, rings):
    try:
        plan = planner.plan(Observation(0, state, frozenset(rings)))
    except NoPlanError:
        return None
    assert plan.shortest
    return len(plan.actions)


def edited(tmp_path, remove=(), add=""):
    text = reference_rules().axioms
    for rule in remove:
        assert rule in text
        text = text.replace(rule, "")
    (tmp_path / "axioms.lp").write_text(text + add)
    return load_rules(tmp_path / "axioms.lp")


@pytest.mark.parametrize(("name", "actions", "steps"), [("standard", 36, 32), ("occupied", 33, 22)])
def test_built_in_scenes(planner, name, actions, steps):
    plan = planner.plan(scene(name))
    assert (len(plan.actions), len(plan.steps), plan.shortest) == (actions, steps, True)
    assert_solves(plan, scene(name))
    assert len(planner.plan(scene(name), sequential=True).steps) == actions


def test_plans_do_not_depend_on_earlier_calls(planner):
    starts = [scene("random", seed) for seed in range(30)]
    plans = [planner.plan(start) for start in starts]
    fresh = Planner(BOARD, pickle.loads(pickle.dumps(RULES)), 30)
    for start, plan in reversed(list(zip(starts, plans, strict=True))):
        assert_solves(plan, start)
        assert fresh.plan(start).steps == plan.steps


@pytest.mark.parametrize(
    ("pegs", "layout"),
    [
        ({"a": 1, "b": -1, "spare": 1}, {"a": "b", "b": "a"}),
        ({"a": 0, "b": 0}, {"a": "b", "b": "a"}),
        ({"a": 1, "b": -1}, {"a": "b", "b": "a"}),
        ({"a": 1, "b": -1}, {"a": "b", "b": (0, 0.1)}),
        ({"a": 1, "b": -1, "c": 0, "spare": -1}, {"a": "b", "b": "c", "c": (0, 0.1)}),
    ],
)
def test_effects_and_lengths_match_exhaustive_search(pegs, layout):
    board = make_board(list(layout), pegs)
    planner, transitions = Planner(board, RULES, 30), Transitions(board, RULES)
    reference = Transitions(board, reference_rules())
    fewest = distances(start_observation(board, layout).fluents, layout)
    for state in random.Random(0).sample(list(fewest), min(len(fewest), 120)):
        assert dict(transitions.successors(state)) == successors(state)
        assert dict(reference.successors(state)) == successors(state)
        assert length(planner, state, layout) == fewest[state]
        if fewest[state]:
            start = Observation(0, state, frozenset(layout))
            assert_solves(planner.plan(start), start)


@pytest.mark.parametrize(
    ("remove", "add"),
    [
        ([":- move(A,ring,C), closed_gripper(A).", ":- grasp(A,ring,C), closed_gripper(A)."], ""),
        ([":- move(A,peg,P), in_hand(A,ring,C), on(ring,C,peg,Q)."], ""),
        ([], "0 { release(A) } 1 :- closed_gripper(A)."),
        ([], ":- move(A,peg,P), at(B,center), closed_gripper(B), A != B."),
        ([], ":- move(A,center), in_hand(A,ring,a)."),
        ([], ":- grasp(A,ring,a), not on(ring,b,peg,b)."),
    ],
)
def test_replaced_axioms_still_give_shortest_plans(tmp_path, remove, add):
    rules = edited(tmp_path, remove, add)
    planner, transitions = Planner(SHARED_PEG, rules, 30), Transitions(SHARED_PEG, rules)
    start = start_observation(SHARED_PEG, {"a": "b", "b": "a"}).fluents
    start |= {Atom.parse("closed_gripper(psm1)")}
    fewest = distances(start, "ab", lambda state: dict(transitions.successors(state)))
    for state in [start, *random.Random(0).sample(list(fewest), min(len(fewest), 30))]:
        assert length(planner, state, "ab") == fewest[state]


GRASPED = "move(psm2,ring,red) grasp(psm2,ring,red)"
OFFERED = f"{GRASPED} extract(psm2,ring,red) move(psm2,center)"
BOTH_HOLD = f"{OFFERED} move(psm1,ring,red) grasp(psm1,ring,red)"
RED = {"red": "grey3"}


@pytest.mark.parametrize(
    ("start", "actions"),
    [
        (after({"red": "red"}), 0),
        (after({"red": "red"}, "move(psm1,ring,red) grasp(psm1,ring,red)"), 1),
        (after(RED, BOTH_HOLD), 3),
        (after(RED, OFFERED, minus="at(psm2,center) reachable(psm1,ring,red)"), 6),
        (after(RED, OFFERED + " move(psm1,ring,red)", plus="closed_gripper(psm1)"), 6),
        (after(RED, plus="closed_gripper(psm1) closed_gripper(psm2)"), 11),
        (after({"red": "grey1"}, plus="closed_gripper(psm2)"), 5),
        (after(RED, plus="at(psm1,center)"), 10),
        (
            after(
                RED | {"green": "grey1"}, OFFERED + " move(psm1,ring,green) grasp(psm1,ring,green)"
            ),
            15,
        ),
    ],
)
def test_starts_after_an_interruption(planner, start, actions):
    plan = planner.plan(start)
    assert (len(plan.actions), plan.shortest) == (actions, True)
    assert planner.solved(start) == (actions == 0)
    assert_solves(plan, start)


@pytest.mark.parametrize(
    ("rule", "start", "action"),
    [
        (":- move(A,peg,P), on(ring,C,peg,P).", after(RED), "move(psm2,peg,grey3)"),
        (
            ":- move(A,peg,P), in_hand(A,ring,C), on(ring,C,peg,Q).",
            after(RED, GRASPED),
            "move(psm2,peg,green)",
        ),
        (
            ":- move(A,peg,P), in_hand(A,ring,C), in_hand(B,ring,C), A != B.",
            after(RED, BOTH_HOLD),
            "move(psm1,peg,red)",
        ),
        (
            ":- move(A,center), in_hand(A,ring,C), on(ring,C,peg,Q).",
            after(RED, GRASPED),
            "move(psm2,center)",
        ),
        (
            ":- move(A,ring,C), closed_gripper(A).",
            after(RED, plus="closed_gripper(psm2)"),
            "move(psm2,ring,red)",
        ),
    ],
)
def test_each_of_the_papers_conditions_matters(planner, tmp_path, rule, start, action):
    action = Atom.parse(action)
    assert planner.outcome(start.fluents, action) is None
    without = Transitions(BOARD, edited(tmp_path, [rule]))
    assert without.after(start.fluents, (action,)) is not None


def test_outcome_of_a_handover_grasp(planner):
    start = after(RED, OFFERED + " move(psm1,ring,red)").fluents
    gained = planner.outcome(start, Atom.parse("grasp(psm1,ring,red)")) - start
    assert gained == set(atoms("in_hand(psm1,ring,red) closed_gripper(psm1) at(psm1,center)"))
    assert planner.outcome(start, Atom.parse("grasp(psm1,ring,mauve)")) is None


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        (after({"blue": "grey3"}, minus="reachable(psm1,peg,blue)"), "no arm reaches the blue peg"),
        (
            after({"red": (0.02, 0)}, minus="reachable(psm1,ring,red)"),
            "no arm reaches the red ring",
        ),
        (after(RED, plus="in_hand(psm2,ring,red) in_hand(psm2,ring,blue)"), "more than one ring"),
        (
            after(
                load_layout("occupied", BOARD),
                minus=" ".join(f"reachable(psm{(n + 1) // 2},peg,grey{n})" for n in range(1, 5)),
            ),
            "the yellow ring is on the red peg, and no free peg is within reach",
        ),
    ],
)
def test_says_why_there_is_no_plan(planner, start, reason):
    with pytest.raises(NoPlanError, match=reason):
        planner.plan(start)


def test_a_time_out_is_not_a_proof():
    with pytest.raises(PlanTimeoutError, match="one may exist"):
        Planner(SHARED_PEG, RULES, 1e-9).plan(start_observation(SHARED_PEG, {"a": "b"}))


def test_an_unproven_plan_says_so(monkeypatch):
    monkeypatch.setattr(search, "PROOF_EXPANSIONS", 1)
    start = after(RED, plus="at(psm1,center)")
    plan = Planner(BOARD, RULES, 30).plan(start)
    assert not plan.shortest
    assert_solves(plan, start)


def test_axioms_may_forbid_working_at_the_same_time(tmp_path):
    rules = edited(tmp_path, add=":- move(psm1,ring,_), move(psm2,ring,_).")
    start = after({"red": "grey1", "green": "grey3"})
    plan = Planner(BOARD, rules, 30).plan(start)
    assert [len(step) for step in plan.steps] == [1, 1, 2, 2, 2, 2]


def test_a_replaced_domain_and_goal_can_demand_both_arms(tmp_path):
    (tmp_path / "domain.lp").write_text(
        RULES.domain
        + "fluent(shared(ring,C)) :- ring(C)."
        + "begins(shared(ring,C)) :- release(A), in_hand(A,ring,C), partners(A,_)."
    )
    goal = "done(C) :- on(ring,C,peg,C), not in_hand(_,ring,C), shared(ring,C)."
    (tmp_path / "goal.lp").write_text(goal)
    rules = load_rules(domain=tmp_path / "domain.lp", goal=tmp_path / "goal.lp")
    plan = Planner(BOARD, rules, 30).plan(after({"red": "grey1", "blue": "grey3"}))
    assert (len(plan.actions), plan.shortest) == (9 + 9, True)


def test_eight_rings_on_sixteen_pegs():
    rings = [f"r{n}" for n in range(8)]
    pegs = rings + [f"s{n}" for n in range(8)]
    board = make_board(rings, {peg: (-1) ** n for n, peg in enumerate(pegs)})
    start = start_observation(board, load_layout("occupied", board))
    plan = Planner(board, RULES, 60).plan(start)
    assert (len(plan.actions), plan.shortest) == (8 * 9 + 5, True)
    assert_solves(plan, start)
