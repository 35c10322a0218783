"""What the physics says of single trials, and the `explore` command's care of files."""

import json
import sys
from pathlib import Path

import pytest

from surgical_autonomy.cli.main import main
from surgical_autonomy.planning.rules import unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.layout import start_observation
from surgical_autonomy.workflows.axioms.sources import read_sources
from surgical_autonomy.workflows.explore.errands import Attempt
from surgical_autonomy.workflows.explore.trials import Laboratory

HELD = "move(psm1,ring,red) grasp(psm1,ring,red)"
LIFTED = f"{HELD} extract(psm1,ring,red)"
AT_CENTRE = f"{LIFTED} move(psm1,center)"
SHARED = f"{AT_CENTRE} move(psm2,ring,red) grasp(psm2,ring,red)"


@pytest.fixture(scope="module")
def domain(setup):
    return Transitions(setup.board, unrestricted_rules())


@pytest.mark.parametrize(
    ("actions", "failure"),
    [
        (HELD, None),
        (LIFTED, None),
        (f"{LIFTED} move(psm1,peg,red) release(psm1)", None),
        (f"{SHARED} release(psm1)", None),
        # The reference axioms forbid this, but hovering over a taken peg does no harm.
        (f"{LIFTED} move(psm1,peg,blue)", None),
        (f"{HELD} move(psm1,center)", "the red ring was dragged against"),
        (f"{SHARED} move(psm2,peg,green)", "the red ring was dragged between both grippers"),
        (f"{AT_CENTRE} release(psm1)", "the red ring fell"),
        ("grasp(psm1,ring,red)", "in_hand(psm1,ring,red) was false"),
        # psm2 could stretch to grey1 itself, but not to every peg that is like it.
        ("move(psm2,ring,red)", "workspace"),
    ],
)
def test_the_physics_labels_the_last_action(setup, domain, actions, failure):
    *before, action = map(Atom.parse, actions.split())
    state = start_observation(setup.board, {"red": "grey1", "blue": "blue"}).fluents
    for earlier in before:
        state = domain.after(state, (earlier,))
    trial = Laboratory(setup, domain, seed=0)(Attempt(state, action))
    assert failure in trial.failure if failure else trial.failure is None


@pytest.fixture
def explore(tmp_path, monkeypatch, capsys):
    def explore(line):
        monkeypatch.setattr(sys, "argv", ["surgical-autonomy", "explore", *line.split(), "--json"])
        with pytest.raises(SystemExit) as stop:
            main()
        assert Path("old.lp").read_text() == "% earlier axioms\n"
        return stop.value.code, json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    Path("old.lp").write_text("% earlier axioms\n")
    Path("run.yaml").write_text("steps: []\n")
    return explore


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-o old.lp --robot dvrk", "simulation only"),
        ("-o nowhere/new.lp", "a folder that exists"),
        ("-o run.yaml", "expected a .lp file"),
        ("-o old.lp . --save-trials run.yaml", "would replace an input"),
        ("-o old.lp --prior missing.lp", "missing.lp"),
    ],
)
def test_bad_input_is_refused(explore, line, cause):
    status, result = explore(line)
    assert status == 2
    assert cause in result["error"]


def test_unfinished_axioms_are_not_written(explore):
    status, result = explore("-o old.lp --max-trials 1")
    assert (status, result["trials"], result["rules"]) == (1, 1, [])
    assert "--max-trials" in result["problems"][0]


def test_ctrl_c_keeps_the_old_axioms_and_the_trials_so_far(explore, monkeypatch):
    run_trial, done = Laboratory.__call__, []

    def interrupted_at_the_third(laboratory, attempt):
        if len(done) == 2:
            raise KeyboardInterrupt
        done.append(run_trial(laboratory, attempt))
        return done[-1]

    monkeypatch.setattr(Laboratory, "__call__", interrupted_at_the_third)
    status, result = explore("-o old.lp --save-trials trials.yaml")
    assert (status, result["trials"]) == (1, 2)
    (saved,) = read_sources([Path("trials.yaml")])
    assert [(step.fluents, step.action or step.cannot[0]) for step in saved.steps] == [
        trial.attempt for trial in done
    ]
