"""The `learn` command on `.las` files."""

import json
import sys

import pytest

from surgical_autonomy.cli.main import main

MODES = "#modeh(lit). #modeb(on). #modeb(blown).\n"
EXAMPLES = """
#pos(works, {lit}, {}, {on.}).
#pos(off, {}, {lit}, {}).
#pos(fault, {}, {lit}, {on. blown.}).
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(text, *arguments):
        (tmp_path / "lamp.las").write_text(text)
        monkeypatch.setattr(sys, "argv", ["surgical-autonomy", "learn", "lamp.las", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


def test_joins_files_and_writes_commented_rules(run, tmp_path):
    (tmp_path / "modes.las").write_text(MODES)
    status, output, _ = run(EXAMPLES, "modes.las", "-o", "lamp.lp", "--json")
    result = json.loads(output)
    assert status == 0
    assert result["rules"] == ["lit :- on, not blown."]
    assert (result["score"], result["uncovered"], result["proven"]) == (3, [], True)
    assert (
        (tmp_path / "lamp.lp").read_text().endswith("% Needed by: works\nlit :- on, not blown.\n")
    )


def test_no_hypothesis_names_the_conflict_and_keeps_the_old_file(run, tmp_path):
    (tmp_path / "lamp.lp").write_text("old.")
    status, output, _ = run(MODES + EXAMPLES, "--max-body", "1", "-o", "lamp.lp")
    assert status == 1
    assert "together: works, off, fault" in output
    assert (tmp_path / "lamp.lp").read_text() == "old."


def test_names_an_example_that_nothing_covers(run):
    status, output, _ = run(MODES + EXAMPLES + "#pos(odd, {warm}, {}).", "--json")
    result = json.loads(output)
    assert (status, result["score"], result["conflict"]) == (1, None, ["odd"])


def test_a_timeout_is_not_a_success(run):
    status, output, _ = run(MODES + EXAMPLES, "--timeout", "0")
    assert status == 1
    assert "Stopped (timeout)" in output


def test_a_syntax_error_is_bad_input(run):
    status, _, errors = run(MODES + "lit :- on blown.")
    assert status == 2
    assert "lamp.las, line 2: syntax error" in errors


def test_never_replaces_the_task(run, tmp_path):
    assert run(MODES, "-o", "lamp.las")[0] == 2
    assert (tmp_path / "lamp.las").read_text() == MODES


def test_an_empty_file_is_bad_input(run):
    status, _, errors = run("")
    assert status == 2
    assert "no examples, modes or candidate rules" in errors
