import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from data.sample_bags import Messages

from surgical_autonomy.data.adding import add
from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.task.errors import InputError


@pytest.fixture
def bags(tmp_path):
    """Three different recordings, all of one name."""
    paths = []
    for count, arm in ((20, "/PSM1"), (30, "/PSM2"), (40, "/PSM1")):
        messages = Messages().arm(arm, np.arange(count) / 100)
        if count == 30:
            messages.status(0.1, 1, "move(psm2,center)", "running")
        paths.append(messages.save(tmp_path / "bags" / str(count) / "_my run"))
    return paths


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "dataset"


def contents(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


def command(*arguments):
    program = "from surgical_autonomy.cli.main import main; main()"
    line = [sys.executable, "-c", program, "dataset", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True)


def test_the_folder_opens_as_one_table(tmp_path, bags, folder):
    (tmp_path / "bags" / "results.csv").write_text("episode,success\n1,true\n")
    assert "results.csv" in add(folder, tmp_path / "bags", subject="ana").skipped[0]
    table = pq.read_table(folder).to_pydict()
    assert sorted(set(table["trial"])) == ["my_run", "my_run-2", "my_run-3"]
    assert (len(table["time"]), set(table["subject"])) == (90, {"ana"})
    assert table["label"].count("hand_over") == 20


def test_pandas_opens_it(bags, folder):
    pandas = pytest.importorskip("pandas")
    add(folder, bags)
    assert sorted(pandas.read_parquet(folder)["trial"].value_counts()) == [20, 30, 40]


def test_adding_again_changes_nothing_wherever_the_source_lies(tmp_path, bags, folder):
    source = contents(bags[0])
    add(folder, bags[0])
    before = contents(folder)
    copy = shutil.copy(bags[0] / "_my run.mcap", tmp_path / "copy.mcap")
    again = add(folder, [bags[0], copy, bags[0] / "metadata.yaml"], subject="other")
    assert (len(again.added), len(again.already_present)) == (0, 3)
    assert (contents(folder), contents(bags[0])) == (before, source)


def test_one_bad_source_adds_nothing(tmp_path, bags, folder):
    (tmp_path / "bad.csv").write_text("nothing useful")
    with pytest.raises(InputError, match=r"bad\.csv"):
        add(folder, [bags[0], tmp_path / "bad.csv"])
    assert not folder.exists()
    add(folder, bags[0])
    before = contents(folder)
    with pytest.raises(InputError, match=r"bad\.csv"):
        add(folder, [bags[1], tmp_path / "bad.csv"])
    assert contents(folder) == before


@pytest.mark.parametrize("renames", range(6))
def test_a_crash_at_any_step_leaves_all_or_nothing(bags, folder, monkeypatch, renames):
    add(folder, bags[0])
    allowed, replace = iter(range(renames)), Path.replace

    def replace_until_the_crash(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace_until_the_crash)
        add(folder, bags[1:])
    assert [len(trial.time) for trial in Dataset(folder)] == [20]
    add(folder, bags[1:])
    assert [len(trial.time) for trial in Dataset(folder)] == [20, 30, 40]
    assert pq.read_table(folder).num_rows == 90


def test_additions_at_once_all_count(bags, folder):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda bag: add(folder, bag), bags))
    assert sorted(len(trial.time) for trial in Dataset(folder)) == [20, 30, 40]


def test_a_folder_of_other_things_is_not_taken_over(bags):
    before = contents(bags[0])
    with pytest.raises(InputError, match="neither a dataset nor empty"):
        add(bags[0], bags[1])
    assert contents(bags[0]) == before


def test_damage_and_later_versions_are_named(bags, folder):
    add(folder, bags[0])
    with pytest.raises(InputError, match="did you mean 'my_run'"):
        Dataset(folder)["myrun"]
    (folder / "trials" / "my_run.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"my_run\.parquet: missing or damaged"):
        Dataset(folder)["my_run"].poses("psm1")
    for text, cause in (
        ('{"version": 2, "trials": [], "new": 1}', "reads version 1, not 2"),
        ("{", "not valid JSON"),
        ("[]", "manifest"),
    ):
        (folder / "_manifest.json").write_text(text)
        with pytest.raises(InputError, match=cause):
            Dataset(folder)


def test_the_commands(bags, folder):
    added = json.loads(command("add", folder, bags[1], "--subject", "[b]", "--json").stdout)
    (trial,) = added["trials"]
    expected = {"name": "my_run", "seconds": 0.29, "arms": ["psm2"], "labels": ["hand_over"]}
    assert {key: trial[key] for key in expected} == expected
    shown = command("info", folder).stdout
    assert "[b]" in shown and "hand_over" in shown
    failed = command("info", folder / "gone")
    assert (failed.returncode, failed.stdout) == (2, "")
    assert "not a dataset" in failed.stderr and "Traceback" not in failed.stderr
