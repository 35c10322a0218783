"""The choice of trials. The plain-Python model of the task stands in for the physics."""

from pathlib import Path

import pytest
from planning_oracle import make_board, successors

from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.planning.rules import reference_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.axioms.checks import objection
from surgical_autonomy.workflows.axioms.executions import Execution, Step
from surgical_autonomy.workflows.axioms.files import read_stories
from surgical_autonomy.workflows.explore.exploration import Exploration
from surgical_autonomy.workflows.explore.trials import Trial
from surgical_autonomy.workflows.setup import Setup

BOARD = make_board("ab", {"a": 1, "b": -1, "c": 1, "d": -1})
STARTS = [start_observation(BOARD, load_layout("random", BOARD, seed)) for seed in range(30)]


def model(attempt):
    return Trial(attempt, None if attempt.action in successors(attempt.state) else "it went wrong")


def explored(setup, laboratory, *executions, **options):
    small = Setup(BOARD, setup.robot, setup.settings, setup.rules)
    exploration = Exploration(small, executions, laboratory=laboratory, **options)
    list(exploration.trials(300))
    assert not exploration.problems()
    return exploration


def assert_plans_are_valid_and_shortest(rules):
    ours, theirs = (Planner(BOARD, each, 60) for each in (rules, reference_rules()))
    reference = Transitions(BOARD, reference_rules())
    for start in STARTS:
        plan = ours.plan(start)
        assert objection(reference, start.fluents, plan) is None
        assert len(plan.actions) == len(theirs.plan(start).actions)


@pytest.fixture(scope="module")
def from_nothing(setup):
    """Whoever opens the reference axioms meanwhile fails the test."""
    open_path = Path.open

    def guarded(path, *args, **options):
        assert path.name != "reference.lp"
        return open_path(path, *args, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "open", guarded)
        with pytest.raises(AssertionError):
            reference_rules()
        return explored(setup, model)


def test_learns_to_plan_from_nothing_without_the_reference(from_nothing):
    assert_plans_are_valid_and_shortest(from_nothing.learned.rules)


def test_each_rule_names_the_trial_that_taught_it(from_nothing):
    stories = read_stories(from_nothing.learned.program)
    for axiom in from_nothing.learned.axioms:
        if not axiom.helper:
            trial = from_nothing.evidence.trials[axiom.needed_by[0]]
            assert bool(trial.failure) == axiom.is_constraint
            assert str(trial.attempt.action) in stories[axiom.needed_by[0]]


def test_a_ring_is_not_let_go_after_a_move_was_cut_short(from_nothing):
    state = start_observation(BOARD, {"a": (0.1, 0.1)}).fluents
    state |= {atom(name, "psm1", "ring", "a") for name in ("at", "in_hand")}
    state |= {atom("closed_gripper", "psm1")}
    axioms = Transitions(BOARD, from_nothing.learned.rules)
    assert axioms.after(state, (atom("release", "psm1"),)) is None


def test_gives_up_soon_if_no_state_can_be_set_up(setup):
    with pytest.raises(InputError, match="did not perceive the set-up of 6 trials"):
        explored(setup, lambda attempt: None)


def test_outlasts_a_wrong_prior_a_wrong_label_and_a_mishap(setup, from_nothing, tmp_path):
    too_strict = ":- move(A,center), in_hand(A,ring,C)."
    (prior := tmp_path / "prior.lp").write_text(f"{from_nothing.learned.program}{too_strict}\n")
    state = start_observation(BOARD, {"a": "c"}).fluents
    mislabelled = Execution("demo", (Step(state, atom("grasp", "psm1", "ring", "a"), penalty=2),))
    mishaps = []

    def unlucky_once(attempt):
        if attempt.action.name == "extract" and not mishaps and not model(attempt).failure:
            mishaps.append(attempt)
            return Trial(attempt, "the ring slipped")
        return model(attempt)

    refined = explored(setup, unlucky_once, mislabelled, prior=prior, seed=1)
    assert_plans_are_valid_and_shortest(refined.learned.rules)
    assert [trial.attempt for trial in refined.evidence.mishaps().values()] == mishaps
    assert too_strict in " ".join(refined.warnings())
    assert [example.name for example in refined.learned.uncovered] == ["demo_1"]
    assert refined.evidence.trials.keys().isdisjoint(read_stories(prior.read_text()))
    assert len(refined.evidence.trials) < len(from_nothing.evidence.trials)
