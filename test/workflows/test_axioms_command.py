"""`learn` on executions, annotations and recordings; and `compare`."""

import json
import sys
from pathlib import Path

import pytest
import typer

from surgical_autonomy.cli.axioms import compare
from surgical_autonomy.cli.main import main
from surgical_autonomy.planning.rules import reference_rules
from surgical_autonomy.task.atoms import Atom, atom
from surgical_autonomy.task.values import ActionState, ActionStatus, Observation
from surgical_autonomy.workflows.axioms.sources import read_sources
from surgical_autonomy.workflows.axioms.transcript import Transcript

RUN = """\
always: reachable(psm1,ring,red) reachable(psm2,ring,blue)
steps:
- action: move(psm1,ring,red)
  fluents: ''
- action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red)
- action: move(psm1,ring,blue)
  outcome: failed
  fluents: ''
"""
NOTES = """\
execution: run.yaml
impossible:
- before: move(psm1,ring,red)
  cannot: move(psm2,ring,red) grasp(psm1,ring,red)
"""
MOVE = "0 { move(A,ring,C) } 1 :- reachable(A,ring,C)."
GRASP = "0 { grasp(A,ring,C) } 1 :- at(A,ring,C)."


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    def command(line, **files):
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text)
        monkeypatch.setattr(sys, "argv", ["surgical-autonomy", *line.split(), "--json"])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    Path("run.yaml").write_text(RUN)
    Path("notes.yaml").write_text(NOTES)
    return command


def test_learns_from_a_folder_and_exports_the_same_tasks(command):
    status, result = command("learn . -o out.lp --export tasks")
    assert (status, result["rules"], result["score"]) == (0, [MOVE, GRASP], 6)
    assert f"% Needed by: run_1\n{MOVE}" in Path("out.lp").read_text()
    assert {scene["actions"] for scene in result["scenes"]} == {None}
    assert result["actions"]["move(A,ring,C)"]["negative"] == 1
    assert command("learn tasks/move_ring.las --max-body 4")[1]["score"] == 3


def test_atoms_may_be_written_in_any_usual_way(command):
    before = read_sources([Path("notes.yaml")])
    listed = "[Move(PSM2, ring, red), grasp(psm1,ring,red).]"
    Path("notes.yaml").write_text(NOTES.replace("move(psm2,ring,red) grasp(psm1,ring,red)", listed))
    assert read_sources([Path("notes.yaml"), Path("run.yaml")]) == before


def test_a_conflict_is_named_and_a_penalty_resolves_it(command):
    wrong = NOTES + "- {before: 'grasp(psm1,ring,red)', cannot: 'grasp(psm1,ring,red)'}"
    status, result = command("learn . -o out.lp", notes_yaml=wrong, out_lp="old")
    assert (status, result["score"], result["conflict"]) == (1, None, ["run_2", "run_2_no1"])
    assert Path("out.lp").read_text() == "old"
    status, result = command("learn . --penalty 5")
    assert (status, result["uncovered"]) == (0, ["run_2"])


def test_a_prior_keeps_its_rules_unless_an_action_contradicts_them(command):
    kept, wrong = ":- release(A), not closed_gripper(A).", ":- move(A,ring,C), not at(A,center)."
    prior = f"{MOVE}\n% Needed by: old_3\n{kept}\n{wrong}"
    status, result = command("learn . --prior known.lp -o known.lp", known_lp=prior)
    assert (status, result["rules"]) == (0, [MOVE, kept, GRASP])
    assert result["needed_by"][1] == ["old_3"]
    assert f"as it forbids run_1: {wrong}" in Path("known.lp").read_text()


def test_the_mode_bias_can_be_replaced(command):
    bias = """
        #modeha(move(var(arm), ring, var(ring))). #modeha(grasp(var(arm), ring, var(ring))).
        near(A,C) :- reachable(A,ring,C). unused(A) :- at(A,center).
        #modeb(near(var(arm), var(ring))). #modeb(at(var(arm), ring, var(ring))).
    """
    status, result = command("learn . --bias mine.las", mine_las=bias)
    helper, move = "near(A,C) :- reachable(A,ring,C).", "0 { move(A,ring,C) } 1 :- near(A,C)."
    assert (status, result["rules"]) == (0, [helper, move, GRASP])


def test_a_time_out_writes_nothing(command):
    status, result = command("learn . -o out.lp --timeout 0")
    assert (status, result["stopped"], Path("out.lp").exists()) == (1, "timeout", False)


@pytest.mark.parametrize(
    ("line", "files", "cause"),
    [
        ("learn .", {"run_yaml": RUN.replace("at(psm1", "at(pms1")}, "line 5: the board and dom"),
        ("learn .", {"run_yaml": RUN.replace("outcome", "outcom")}, "did you mean 'outcome'"),
        ("learn .", {"run_yaml": RUN.replace("red)\n", "red\n", 1)}, "line 3: steps.0.action"),
        ("learn .", {"run_yaml": "version: 2\n" + RUN}, "reads version 1, not 2"),
        ("learn .", {"run_yaml": RUN + RUN.partition("steps:")[2]}, "give 'nth' from 1 to 2"),
        ("learn .", {"notes_yaml": NOTES.replace("run.", "gone.")}, "there is no gone.yaml"),
        ("learn .", {"notes_yaml": NOTES.replace("e: move", "e: mve")}, "line 3: impossible.0"),
        ("learn .", {"notes_yaml": NOTES.replace("run.", "notes.")}, "neither an execution nor"),
        ("learn . --bias b.las", {"b_las": "#modeha(release(var(arm)))."}, "no #modeha matches"),
        ("learn . --bias b.las", {"b_las": "#modeb(closd(var(arm)))."}, "matches nothing in"),
        ("learn . --prior p.lp", {"p_lp": "#script (python) #end."}, "is not allowed"),
        ("learn . -o run.yaml", {}, "would replace an input"),
        ("learn . t.las", {"t_las": "#pos({a},{})."}, "t.las: expected a .yaml file"),
        ("learn t.las --penalty 2", {"t_las": "#pos({a},{})."}, "--penalty is for executions"),
    ],
)
def test_bad_input_names_its_place_and_cause(command, line, files, cause):
    status, result = command(line, **files)
    assert status == 2
    assert cause in result["error"]


def test_learns_from_an_annotated_recording(command):
    assert command("run --scene s.yaml --record bag", s_yaml="rings: {red: grey1}")[0] == 0
    status, result = command("learn notes.yaml", notes_yaml=NOTES.replace("run.yaml", "bag"))
    assert status == 0
    assert {MOVE, GRASP} < set(result["rules"])
    (execution,) = read_sources([Path("bag")])
    assert [step.action.name for step in execution.steps] == (
        ["move", "grasp", "extract", "move", "release"]
    )
    assert Atom.parse("in_hand(psm1,ring,red)") in execution.steps[2].fluents


def test_a_step_starts_from_the_last_frame_and_the_effects_that_it_cannot_show_yet(setup):
    transcript = Transcript(setup.board)
    reach, grasp, extract = (atom(n, "psm1", "ring", "red") for n in ("move", "grasp", "extract"))
    on, at = atom("on", "ring", "red", "peg", "grey1"), atom("at", "psm1", "ring", "red")
    for time, number, action, state in [
        (1.0, 1, reach, "running"),
        (2.0, 1, reach, "succeeded"),
        (2.0, 2, grasp, "running"),
        (2.1, 2, grasp, "succeeded"),
        (2.1, 3, extract, "running"),
        (2.2, 3, extract, "interrupted"),
        (2.2, 4, atom("move", "psm1", "center"), "cancelled"),
        (3.0, 5, atom("park", "psm2"), "running"),
        (4.0, 6, grasp, "failed"),
    ]:
        transcript.status(ActionStatus(time, number, action, ActionState(state), ""))
    for time, fluents in [(0.9, {on}), (1.95, {on}), (3.9, set())]:
        transcript.observe(Observation(time, frozenset(fluents), frozenset()))
    first, second, third, refused = transcript.steps()
    assert (first.fluents, second.fluents, refused.fluents) == ({on}, {on, at}, set())
    assert {on, at, atom("in_hand", "psm1", "ring", "red")} < third.fluents
    assert (third.outcome, refused.outcome) == ("interrupted", "failed")


def test_compare_shows_each_difference_with_its_state(tmp_path, capsys):
    compare(states=50, as_json=True)
    assert json.loads(capsys.readouterr().out)["differences"] == []
    lax = reference_rules().axioms.replace(":- move(A,ring,C), closed_gripper(A).", "")
    (tmp_path / "lax.lp").write_text(lax)
    with pytest.raises(typer.Exit):
        compare(tmp_path / "lax.lp", states=50, as_json=True)
    differences = json.loads(capsys.readouterr().out)["differences"]
    assert {found["allowed"] for found in differences} == {True}
    for found in differences:
        assert f"closed_gripper({Atom.parse(found['action']).args[0]})" in found["state"]
