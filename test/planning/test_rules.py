import json
import subprocess
import sys

import pytest

from surgical_autonomy.planning import solver
from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.planning.rules import load_rules
from surgical_autonomy.task.atoms import atom
from surgical_autonomy.task.board import load_board
from surgical_autonomy.task.errors import InputError


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.lp"


def run_plan(*arguments):
    code = "from surgical_autonomy.cli.main import main; main()"
    command = [sys.executable, "-c", code, "plan", *map(str, arguments), "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode, json.loads(result.stdout)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (":- move(A,center) closed_gripper(A).", "syntax error"),
        (":- move(A,center), not closed_gripper(B).", "'B' is unsafe"),
        (":- move(A,center), closed_griper(A).", "did you mean 'closed_gripper/1'"),
        (":- move(A,centre).", "did you mean 'center'"),
        (":- move(A,ring,mauve).", "'mauve' cannot be argument 3"),
        (":- move(A,center), A != pms1.", "unknown name 'pms1'"),
        (":- move(A,peg,P), peg(gray1).", "did you mean 'grey1'"),
        (":- move(A,ring,C,t).", "unknown predicate move/4"),
        ("0 { grap(A,ring,C) } 1 :- at(A,ring,C).", "never used; did you mean 'grasp/3'"),
        ("closed_gripper(A) :- in_hand(A,ring,C).", "may be tested here, but not defined"),
        ("release(A) :- closed_gripper(A).", "would force the action"),
        (":- release(A), -closed_gripper(A).", "write 'not'"),
        ("#script (python)\nprint(1)\n#end.", "'#script' is not allowed"),
        ('#include "other.lp".', "'#include' is not allowed"),
        (":- release(@arm()).", "'@' is not allowed"),
        ("#program step(t).", "only rules"),
        ("#const ring = peg.", "only rules"),
        (":~ release(A). [1]", "only rules"),
        (":- release(\N{GREEK SMALL LETTER ALPHA}).", "is not allowed"),
        ("% version: 2", "reads version 1, not 2"),
    ],
)
def test_bad_axioms_name_the_file_line_and_cause(file, rule, cause):
    file.write_text(f"%* two\nlines *%\n{rule}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"mine.lp, line 3: .*{cause}"):
        Planner(load_board(), load_rules(file), 5)


def test_endless_grounding_is_stopped(file, monkeypatch):
    monkeypatch.setattr(solver, "GROUNDING_SECONDS", 1)
    file.write_text("count(0). count(N+1) :- count(N).")
    with pytest.raises(InputError, match=r"mine\.lp: grounding did not end"):
        Planner(load_board(), load_rules(file), 5)


def test_a_goal_must_define_done(file):
    file.write_text("% nothing")
    with pytest.raises(InputError, match=r"define done\(C\)"):
        load_rules(goal=file)


def test_comments_line_ends_and_helper_names_change_nothing(file):
    # `next` is also a predicate of the domain.
    text = "% café, me@example.org, #script\n" + load_rules().axioms.replace("holding", "next")
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    status, result = run_plan("standard", "--axioms", file)
    assert (status, len(result["steps"]), result["shortest"]) == (0, 32, True)
    assert result["steps"] == run_plan("standard")[1]["steps"]


def test_pooled_helpers_work(file):
    rules = "side(psm1;psm2). 0 { release(A) } 1 :- side(A), lame(A;psm1). lame(psm1;psm2)."
    file.write_text(rules)
    planner = Planner(load_board(), load_rules(file), 5)
    assert planner.outcome(frozenset(), atom("release", "psm2")) == frozenset()


def test_empty_axioms_give_no_steps(file):
    file.write_text("")
    status, result = run_plan("standard", "--axioms", file)
    assert (status, result["steps"], result["status"]) == (1, [], "no_plan")


def test_the_command_tells_a_time_out_from_bad_input():
    status, result = run_plan("standard", "--timeout", "1e-9")
    assert (status, result["status"]) == (1, "timeout")
    assert run_plan("standard", "--timeout", "nan")[0] == 2
