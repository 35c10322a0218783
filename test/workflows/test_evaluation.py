import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from scipy.stats import binomtest

from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.planning.rules import rules_with
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.values import Score, TaskState, TaskStatus
from surgical_autonomy.workflows import run
from surgical_autonomy.workflows.evaluation import run_episodes, summarise
from surgical_autonomy.workflows.evaluation.progress import Progress
from surgical_autonomy.workflows.evaluation.summary import wilson_interval
from surgical_autonomy.workflows.evaluation.workers import Order, Result, carry_out
from surgical_autonomy.workflows.outcome import Outcome

SCENARIOS = [Scenario("one", {"red": "grey1"}, seed, "nominal") for seed in (5, 6)]
SUCCESS = Outcome(Score(3.1, True, {"red": "red"}, ()), TaskStatus(3.1, TaskState.SUCCEEDED, ""))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(("succeeded", "episodes"), [(0, 1), (1, 1), (7, 20), (198, 200), (9, 9)])
def test_the_interval_is_wilsons(succeeded, episodes):
    expected = binomtest(succeeded, episodes).proportion_ci(method="wilson")
    assert wilson_interval(succeeded, episodes) == pytest.approx(tuple(expected))


def test_an_interrupted_corpus_is_finished_on_a_cluster_with_the_same_results(setup, tmp_path):
    distributed = pytest.importorskip("distributed")
    corpus, counts = tmp_path / "corpus", []
    interrupted = run_episodes(setup, SCENARIOS, 1, corpus)
    first = next(interrupted)
    interrupted.close()
    assert not list(Dataset(corpus))

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        address = cluster.scheduler_address
        both = list(
            run_episodes(setup, SCENARIOS, None, corpus, scheduler=address, resumed=counts.append)
        )
        again = list(run_episodes(setup, SCENARIOS[:1], scheduler=address))
    assert (counts, both[0], again) == ([1], first, [first])
    assert summarise(dict(both))["succeeded"] == 2
    trials = list(Dataset(corpus))
    assert [trial.info.name for trial in trials] == ["seed_5", "seed_6"]
    assert {"reach", "grasp", "extract", "place"} <= set(trials[0].labels())
    assert not (corpus / "_unfinished").exists()
    with pytest.raises(InputError, match="never overwrites"):
        next(run_episodes(setup, SCENARIOS, 1, corpus))


def test_a_result_is_recalled_only_for_the_same_code_set_up_and_scenario(setup, tmp_path):
    model = tmp_path / "model"
    model.write_bytes(b"one")
    setup = replace(setup, motion_model=model)
    order, scenario = Order.of(setup, record=False), SCENARIOS[0]
    Progress.in_cache(order).keep(Result(scenario, SUCCESS, {}))
    assert Progress.in_cache(Order.of(setup, record=False)).recall(scenario) == SUCCESS

    model.write_bytes(b"two")
    for other in (
        Order.of(setup, record=False),
        replace(order, software=order.software | {"surgical_autonomy": "edited"}),
        replace(order, setup=setup.at_speed("0.5")),
        replace(order, setup=replace(setup, rules=rules_with("", "none"))),
    ):
        assert Progress.in_cache(other).recall(scenario) is None
    for change in ({"seed": 6}, {"conditions": "realistic"}, {"layout": {"red": "grey2"}}):
        assert Progress.in_cache(order).recall(replace(scenario, **change)) is None


def test_nothing_is_kept_of_a_finished_evaluation(setup, cache):
    Progress.in_cache(Order.of(setup, record=False)).keep(Result(SCENARIOS[0], SUCCESS, {}))
    assert list(run_episodes(setup, SCENARIOS[:1])) == [(5, SUCCESS)]
    assert not list(cache.rglob("*.json"))


def test_a_worker_with_other_code_is_refused(setup):
    order = Order.of(setup, record=False)
    with pytest.raises(InputError, match=r"mujoco is .* on a worker but 0\.1 here"):
        carry_out(replace(order, software=order.software | {"mujoco": "0.1"}), SCENARIOS[0], None)


def test_a_worker_is_sent_the_files_and_a_crash_is_one_failure(setup, tmp_path, monkeypatch):
    def crash(setup, *_, **__):
        raise ZeroDivisionError(setup.gallery.read_text())

    monkeypatch.setattr(run, "run_episode", crash)
    monkeypatch.setattr("os.environ", {})
    (tmp_path / "gallery").write_text("sent along")
    order = Order.of(replace(setup, gallery=tmp_path / "gallery"), record=False)
    (tmp_path / "gallery").unlink()
    summary = summarise({5: carry_out(order, SCENARIOS[0], None).outcome, 6: SUCCESS})
    assert summary["failed_seeds"][5]["reason"] == "ZeroDivisionError: sent along"
    assert (summary["failures"], summary["sim_seconds"]) == ({"crash": 1}, 3.1)


def test_a_failure_comes_with_the_command_that_replays_it(tmp_path):
    def call(words):
        program = Path(sys.executable).with_name(words[0])
        done = subprocess.run([program, *words[1:], "--json"], cwd=tmp_path, capture_output=True)
        assert done.returncode == 1, done.stderr
        return json.loads(done.stdout)

    (tmp_path / "no axioms.lp").touch()
    line = "surgical-autonomy evaluate --episodes 1 --seed 8 --axioms 'no axioms.lp'"
    result = call(shlex.split(line))
    assert (result["failures"], result["confidence_interval"][0]) == ({"no_plan": 1}, 0)
    failure = result["failed_seeds"]["8"]
    replayed = call(shlex.split(failure["replay"]))
    assert (replayed["cause"], replayed["reason"]) == (failure["cause"], failure["reason"])
