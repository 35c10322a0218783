"""The paper's experiments, and the packaged axioms."""

from pathlib import Path

import pytest
from planning_oracle import make_board
from random_examples import from_executions, mislabelled

from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.planning.rules import load_rules, reference_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.board import load_board
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.axioms.checks import check_scenes, compare, sample_scenes
from surgical_autonomy.workflows.axioms.files import read_axioms
from surgical_autonomy.workflows.axioms.induction import Induction
from surgical_autonomy.workflows.axioms.sources import read_sources
from surgical_autonomy.workflows.run import run_episode
from surgical_autonomy.workflows.setup import Setup

EXAMPLES = Path(__file__).parents[2] / "examples"
BOARD = load_board()
SMALL = make_board("ab", {"a": 1, "b": -1, "spare": 1})
SMALL_START = start_observation(SMALL, {"a": "b", "b": (0, 0.1)}).fluents


def learn(*folders, prior=None):
    sources = [EXAMPLES / "peg_transfer" / folder for folder in folders]
    return Induction(read_sources(sources), BOARD, prior=prior).run()


def differences(rules):
    """From the reference, in every state that two rings can reach on a small board."""
    ours, theirs = Transitions(SMALL, rules), Transitions(SMALL, reference_rules())
    found = compare(ours, theirs, [SMALL_START], 10_000)
    assert found.complete
    return found.differences


def allows(learned, action, extra):
    state = start_observation(BOARD, {"red": "grey1", "blue": "red"}).fluents
    state |= set(map(Atom.parse, extra.split()))
    return Transitions(BOARD, learned.rules).after(state, (Atom.parse(action),)) is not None


@pytest.fixture(scope="module")
def everything():
    return learn("")


def test_the_packaged_axioms_are_current(everything):
    command = (
        "surgical-autonomy learn examples/peg_transfer -o surgical_autonomy/planning/axioms.lp"
    )
    assert load_rules().axioms == everything.program, f"run: {command}"
    assert read_axioms(everything.program) == everything.axioms


def test_the_learned_axioms_allow_just_what_the_reference_does(everything):
    assert differences(everything.rules) == []


def test_the_demonstration_misses_2d_and_4c_and_refining_adds_them(tmp_path):
    first = learn("demonstration")
    (tmp_path / "prior.lp").write_text(first.program)
    refined = learn("robot", prior=tmp_path / "prior.lp")
    for action, state in [
        ("move(psm1,peg,red)", ""),
        ("move(psm1,ring,red)", "closed_gripper(psm1)"),
    ]:
        assert allows(first, action, state)
        assert not allows(refined, action, state)
    for learned in (first, refined):
        assert allows(learned, "move(psm1,peg,blue)", "")
        assert allows(learned, "grasp(psm1,ring,red)", "at(psm1,ring,red)")
        for action in ("move(psm2,ring,red)", "move(psm2,peg,blue)", "grasp(psm1,ring,red)"):
            assert not allows(learned, action, "")
    assert [each.text for each in first.axioms if not each.is_constraint] == [
        "0 { move(A,ring,C) } 1 :- reachable(A,ring,C).",
        "0 { move(A,peg,P) } 1 :- reachable(A,peg,P).",
        "0 { move(A,center) } 1 :- in_hand(A,ring,C).",
        "0 { extract(A,ring,C) } 1 :- in_hand(A,ring,C).",
        "0 { grasp(A,ring,C) } 1 :- at(A,ring,C).",
        "0 { release(A) } 1 :- in_hand(A,ring,C).",
    ]
    complete = learn("robot", "added", prior=tmp_path / "prior.lp")
    planner, reference = Planner(BOARD, complete.rules, 30), Transitions(BOARD, reference_rules())
    assert not any(each.problem for each in check_scenes(planner, sample_scenes(BOARD), reference))
    assert "as it permits" in complete.program


def test_the_robots_executions_alone_suffice():
    assert differences(learn("robot", "added").rules) == []


def test_the_papers_four_executions_leave_look_alikes():
    found = differences(learn("demonstration", "robot").rules)
    assert {each.ours_allow for each in found} == {True, False}


def test_the_learned_axioms_solve_the_occupied_scene_in_the_simulator(everything, tmp_path):
    (tmp_path / "learned.lp").write_text(everything.program)
    setup = Setup.load(axioms=tmp_path / "learned.lp")
    outcome, _ = run_episode(setup, setup.scenario("occupied"))
    assert outcome.score.success


def test_the_standard_exercise_hands_every_ring_over():
    folder = EXAMPLES / "standard_exercise"
    setup = Setup.load(domain=folder / "domain.lp", goal=folder / "goal.lp")
    outcome, _ = run_episode(setup, setup.scenario(str(folder / "scene.yaml")))
    assert (outcome.score.success, outcome.status.handovers) == (True, 3)


def test_wrong_labels_do_not_change_the_axioms(tmp_path):
    examples = from_executions(read_sources([EXAMPLES / "peg_transfer"]), 1000, 0)
    (tmp_path / "noisy.yaml").write_text(mislabelled(examples, 0.05, 0))
    learned = Induction(read_sources([tmp_path]), BOARD, penalty=2).run()
    assert 40 <= len(learned.uncovered) <= 50
    assert differences(learned.rules) == []


def test_a_plan_that_the_reference_forbids_is_no_solution(tmp_path):
    rule = ":- move(A,center), in_hand(A,ring,C), on(ring,C,peg,Q)."
    (tmp_path / "lax.lp").write_text(reference_rules().axioms.replace(rule, ""))
    planner = Planner(BOARD, load_rules(tmp_path / "lax.lp"), 30)
    scene = {"standard": sample_scenes(BOARD)["standard"]}
    (check,) = check_scenes(planner, scene, Transitions(BOARD, reference_rules()))
    assert check.actions < 36
    assert "the reference axioms forbid step" in check.problem


def test_learned_and_reference_plans_are_equally_long():
    learned, reference = (Planner(BOARD, rules, 30) for rules in (load_rules(), reference_rules()))
    for seed in range(25):
        start = start_observation(BOARD, load_layout("random", BOARD, seed))
        assert len(learned.plan(start).actions) == len(reference.plan(start).actions)
