import json
import random

import pytest
from typer.testing import CliRunner

from surgical_autonomy.cli.main import app
from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.planning.rules import reference_rules, rules_with, unrestricted_rules
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import start_observation

GRASPED = "move(psm1,ring,red) grasp(psm1,ring,red)"
EXPLORED = """% version: 1
0 { move(A,ring,C) } 1 :- reachable(A,ring,C), C != green.
{ move(A,peg,P) : reachable(A,peg,P) } :- arm(A).

% Needed by: trial_7,
%   trial_9
:- move(A,peg,P),  % never there
   on(ring,C,peg,P).
:- move(psm1,peg,blue).

% trial_7: the red ring was dragged
%   against a peg.
"""


def state_after(planner, board, actions=""):
    fluents = start_observation(board, {"red": "grey1", "green": "grey2"}).fluents
    for action in actions.split():
        fluents = planner.outcome(fluents, Atom.parse(action))
    return fluents


@pytest.fixture(scope="module")
def written(setup):
    return Planner(setup.board, reference_rules(), 10)


@pytest.mark.parametrize(
    ("before", "action", "words"),
    [
        ("", "move(psm1,ring,red)", []),
        ("", "move(psm2,ring,red)", ["it is permitted only if psm2 reaches the red ring"]),
        ("", "move(psm1,peg,grey2)", ["the green ring is on the grey2 peg"]),
        ("", "move(psm1,peg,nowhere)", ["the board and the domain have no such action"]),
        (GRASPED, "move(psm1,ring,green)", ["psm1's gripper is closed"]),
        (
            GRASPED,
            "move(psm1,center)",
            ["psm1 holds the red ring and the red ring is on the grey1 peg"],
        ),
        (
            "",
            "release(psm2)",
            [
                "it is permitted only if psm2's gripper is closed and psm2 is at a peg",
                "or if psm2 holds a ring and another arm holds that ring",
                "or if psm2's gripper is closed and psm2 does not hold a ring",
            ],
        ),
    ],
)
def test_causes_are_told_in_the_tasks_words(written, setup, before, action, words):
    causes = written.causes(state_after(written, setup.board, before), Atom.parse(action))
    assert [cause.words for cause in causes] == words


def test_a_rule_comes_with_its_place_and_the_trial_that_taught_it(setup):
    planner = Planner(setup.board, rules_with(EXPLORED.replace("\n", "\r\n"), "mine.lp"), 10)
    state = state_after(planner, setup.board)

    def why_not(action):
        return planner.why_not(state, Atom.parse(action))

    assert why_not("move(psm1,peg,grey1)") == (
        "the red ring is on the grey1 peg [axiom :- move(A,peg,P), on(ring,C,peg,P), "
        "learned from trial_7 (the red ring was dragged against a peg) and 1 more]"
    )
    origin = planner.causes(state, Atom.parse("move(psm1,peg,grey1)"))[0].origin
    assert (origin.file, origin.line) == ("mine.lp", 7)
    assert why_not("move(psm1,peg,blue)") == "it is always forbidden [axiom :- move(psm1,peg,blue)]"
    assert "psm2 reaches the red peg" in why_not("move(psm2,peg,red)")
    assert "green is not green" in why_not("move(psm1,ring,green)")
    assert why_not("release(psm1)") == "no axiom permits it"


def test_the_domain_forbids_whatever_the_axioms_say(setup):
    planner = Planner(setup.board, unrestricted_rules(), 10)
    state = state_after(planner, setup.board, GRASPED + " move(psm1,peg,grey2)")
    assert planner.why_not(state, Atom.parse("release(psm1)")) == "the domain says: one ring a peg"
    assert "one ring a gripper" in planner.why_not(state, Atom.parse("grasp(psm1,ring,green)"))


def test_every_forbidden_action_is_traced_to_a_rule(setup):
    planner, generator = setup.planner(), random.Random(0)
    state = start_observation(setup.board, {"red": "grey3", "blue": "red"})
    fluents = state.fluents
    for done in planner.plan(state).actions:
        for action in generator.sample(sorted(planner.actions), 6):
            causes = planner.causes(fluents, action)
            assert bool(causes) == (planner.outcome(fluents, action) is None)
            assert all(cause.origin for cause in causes)
        fluents = planner.outcome(fluents, done)


def test_the_command_names_the_examples():
    def ask(*words):
        return CliRunner().invoke(app, ["plan", "standard", *words], catch_exceptions=False)

    before = ["--after", "move(psm2,ring,red)", "--after", "grasp(psm2,ring,red)"]
    answer = json.loads(ask(*before, "--why-not", "Move(psm2, ring, blue).", "--json").stdout)
    assert (answer["allowed"], answer["causes"][0]["words"]) == (False, "psm2's gripper is closed")
    assert next(iter(answer["causes"][0]["origin"]["examples"])) in answer["answer"]
    assert "axioms.lp, line" in ask("--why-not", "move(psm1,peg,grey3)").stdout
    assert ask("--why-not", "move(psm2,ring,red)").stdout == "move(psm2,ring,red) is allowed.\n"
    with pytest.raises(InputError, match=r"did you mean 'move\(psm1,ring,red\)'"):
        ask("--why-not", "move(psm1,ring,rde)")
    with pytest.raises(InputError, match="only if psm1 is at the red ring"):
        ask("--after", "grasp(psm1,ring,red)")
