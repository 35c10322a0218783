import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from surgical_autonomy.cli.main import app
from surgical_autonomy.data.adding import add
from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.data.signals import POSE
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.values import ArmState
from surgical_autonomy.workflows.motion.archive import encode
from surgical_autonomy.workflows.motion.corpus import simulate
from surgical_autonomy.workflows.motion.encoding import encode_trial
from surgical_autonomy.workflows.motion.frames import labels_at
from surgical_autonomy.workflows.motion.live import LiveEncoder
from surgical_autonomy.workflows.motion.loading import GALLERY_FILE, SHIPPED, load_model
from surgical_autonomy.workflows.motion.search import search
from surgical_autonomy.workflows.motion.training import train


def add_trial(dataset, seed, time=None, arms=ARMS, jaw=True, worker=0, subject=None):
    """One arm stirs, taps and rests in turns of 6 s, in an order that depends on the seed."""
    time = np.arange(0, 36, 0.05) if time is None else time
    random = np.random.default_rng(seed)
    labels = random.permutation(["stir", "tap", "rest"] * 2)[(time // 6 % 6).astype(int)]
    phase, columns = random.uniform(3.5, 4.5) * time, {"time": time}
    for index, arm in enumerate(arms):
        stir, tap = ((labels == label) * (index == worker) for label in ("stir", "tap"))
        x, y, z = 0.01 * np.array([stir * np.sin(phase), stir * np.cos(phase), tap * np.sin(phase)])
        values = (x, y, z, 0 * x, 0 * x, np.sin(10 * x), np.cos(10 * x))
        columns |= {f"{arm}_{name}": value for name, value in zip(POSE, values, strict=True)}
        if jaw:
            columns[f"{arm}_jaw"] = 0.7 - 0.4 * tap
    path = dataset.with_name(f"trial{seed}.csv")
    with path.open("w") as file:
        rows = zip(*(column.tolist() for column in columns.values()), labels, strict=True)
        csv.writer(file).writerows([[*columns, "label"], *rows])
    add(dataset, path, subject or f"person{seed}")
    return Dataset(dataset)[path.stem]


def motion(*arguments):
    result = CliRunner().invoke(app, ["motion", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def states(trial, arm):
    rows = zip(
        trial.time + trial.info.start_ns / 1e9, trial.poses(arm), trial.jaw(arm), strict=True
    )
    return [
        ArmState(time, Pose.from_quaternion(pose[:3], pose[3:]), jaw)
        for time, pose, jaw in rows
        if np.isfinite(pose).all()
    ]


def replay(encoder, by_arm, burst=0.08):
    events = [(s.time // burst, arm, s) for arm, own in by_arm.items() for s in own]
    events.sort(key=lambda event: event[:2])
    return [sample for _, arm, state in events for sample in encoder.add(arm, state)]


def assert_same(samples, model, trial):
    time, encodings = encode_trial(load_model(model), trial)
    assert len(time) > 20
    live_times = [sample.time - trial.info.start_ns / 1e9 for sample in samples]
    np.testing.assert_allclose(live_times, time, atol=1e-5)
    np.testing.assert_allclose([sample.encoding for sample in samples], encodings, atol=2e-3)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    dataset = tmp_path_factory.mktemp("motion") / "lab"
    for seed in range(4):
        add_trial(dataset, seed)
    return dataset


@pytest.fixture(scope="module")
def model(lab):
    result = motion("train", lab, "-o", lab.with_name("model"), "--steps", 30, "--json")
    assert result["validation_nll"] < result["history"][0]["nll"] - 1
    assert result["held_out"].startswith("subject person")
    return lab.with_name("model")


@pytest.mark.parametrize("rate", [5, 30, 1000])
def test_live_encodings_are_the_offline_ones_across_jitter_and_a_gap(tmp_path, rate):
    steps = np.random.default_rng(0).uniform(0.7, 1.3, 9 * rate) / rate
    steps[7 * rate] = 0.9
    trial = add_trial(tmp_path / "lab", 0, 1.7e9 + 0.037 + np.cumsum(steps))
    assert len(trial.stretches) == 2
    assert_same(replay(LiveEncoder(), {arm: states(trial, arm) for arm in ARMS}), None, trial)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_one_arm_without_a_jaw_trains_and_runs_live(tmp_path, lab, preset):
    trial = add_trial(tmp_path / "lab", 0, np.arange(0, 12, 0.02), arms=["psm2"], jaw=False)
    result = train(tmp_path / "lab", tmp_path / "model", preset=preset, steps=2)
    assert result.held_out == "the last quarter of each recording"
    samples = replay(LiveEncoder(tmp_path / "model"), {"psm2": states(trial, "psm2")})
    assert_same(samples, tmp_path / "model", trial)
    assert samples[0].scores == {}
    assert encode(tmp_path / "lab", tmp_path / "model").encoded == ["trial0"]
    with pytest.raises(InputError, match="trial0 has psm1, which the model never saw"):
        encode_trial(result.model, Dataset(lab)["trial0"])
    with pytest.raises(InputError, match="trial0 lacks psm1 and psm2_jaw"):
        encode_trial(load_model(), trial)


def test_live_goes_on_when_an_arm_stops_and_when_the_clock_is_set_back(lab):
    first, second = (states(Dataset(lab)["trial0"], arm)[:200] for arm in ARMS)
    encoder = LiveEncoder()
    samples = replay(encoder, {"psm1": first, "psm2": second[:61]})
    assert [sample.time for sample in samples] == pytest.approx(np.arange(1, 100) / 10)
    afresh = replay(LiveEncoder(), {"psm1": first[60:]})
    np.testing.assert_array_equal(samples[30].encoding, afresh[0].encoding)
    again = replay(encoder, {"psm1": first[1:40], "psm2": second[1:40]})
    assert [sample.time for sample in again] == pytest.approx(np.arange(2, 20) / 10)


def test_live_never_looks_ahead(lab):
    arms = {arm: states(Dataset(lab)["trial0"], arm)[:100] for arm in ARMS}
    whole = replay(LiveEncoder(), arms)
    early = replay(LiveEncoder(), {arm: own[:61] for arm, own in arms.items()})
    assert early[-1].time == pytest.approx(3)
    assert [(s.scores, s.surprise) for s in early] == [(s.scores, s.surprise) for s in whole[:30]]


def test_live_loads_no_heavy_library():
    code = (
        "import sys; from surgical_autonomy.workflows.motion.live import LiveEncoder;"
        "LiveEncoder(); assert not {'torch', 'scipy', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_shipped_gallery_names_what_the_simulated_robot_does(tmp_path):
    simulate(tmp_path / "lab", [6])
    trial, encoder = Dataset(tmp_path / "lab")["seed_6"], LiveEncoder()
    samples = replay(encoder, {arm: states(trial, arm) for arm in ARMS})
    times = np.array([sample.time for sample in samples]) - trial.info.start_ns / 1e9
    labels = labels_at(times, trial.segments)
    said = np.array([max(sample.scores, key=sample.scores.get) for sample in samples])
    assert (said == labels)[labels != ""].mean() > 0.8
    assert min(sample.surprise for sample in samples) >= 0


def test_a_users_gallery_scores_live_with_its_own_model_only(lab, model, tmp_path):
    activities = ["--activity", "work=STIR, tap", "--activity", "rest"]
    motion("gallery", lab, "-o", tmp_path / "gallery", "--model", model, *activities)
    trial = add_trial(tmp_path / "other", 9)
    samples = replay(LiveEncoder(model, tmp_path / "gallery"), {a: states(trial, a) for a in ARMS})
    resting = labels_at(np.array([sample.time for sample in samples]), trial.segments) == "rest"
    assert np.mean([sample.scores["work"] < 0.5 for sample in samples] == resting) > 0.9
    with pytest.raises(InputError, match="made with model"):
        LiveEncoder(model, SHIPPED / GALLERY_FILE)


def test_search_finds_the_activity_and_encoding_is_incremental(model, tmp_path):
    trials = [add_trial(tmp_path / "lab", seed) for seed in range(3)]
    assert len(motion("encode", tmp_path / "lab", "--model", model, "--json")["encoded"]) == 3
    start, end, *_ = next(segment for segment in trials[0].segments if segment.label == "tap")
    add_trial(tmp_path / "lab", 3)
    assert search(tmp_path / "lab", "trial0", start, end).not_encoded == ["trial3"]
    add_trial(tmp_path / "lab", 4, np.array([0.01, 0.02]))
    again = encode(tmp_path / "lab")
    assert again.too_short == ("trial4",)
    assert search(tmp_path / "lab", "trial0", start, end).not_encoded == []
    assert (again.encoded, again.model) == (["trial3"], load_model(model).fingerprint)

    query = ("search", tmp_path / "lab", "trial0", start, end, "--top", 4)
    found = motion(*query, "--picture", tmp_path / "found.png", "--json")["segments"]
    assert len(found) == 4
    for match in found:
        segments = Dataset(tmp_path / "lab")[match["trial"]].segments
        labels = labels_at(np.linspace(match["start"], match["end"]), segments)
        assert match["trial"] != "trial0"
        assert (labels == "tap").mean() > 0.75
    rows = list(csv.DictReader(motion(*query, "--csv").splitlines()))
    assert rows == [{key: str(value) for key, value in match.items()} for match in found]
    assert (tmp_path / "found.png").stat().st_size > 1000
    encode(tmp_path / "lab", model, archive=tmp_path / "whole")
    whole = search(tmp_path / "lab", "trial0", start, end, top=4, archive=tmp_path / "whole")
    assert [match._asdict() for match in whole.matches] == found


def test_arms_are_told_apart_only_if_their_roles_differ(lab, tmp_path):
    for seed in range(6):
        add_trial(tmp_path / "lab", seed, worker=seed % 2)
    assert encode(lab, archive=tmp_path / "archive").sidedness == 1
    assert encode(tmp_path / "lab").sidedness < 0.5
    assert encode(tmp_path / "lab", same_arm=True).sidedness == 1


def test_evaluate_prints_every_method(lab, model, tmp_path):
    train(lab, tmp_path / "paper", preset="paper", steps=0)
    arguments = ("evaluate", lab, "--model", model, "--activity", "tapping=tap")
    table = motion(*arguments, "--baseline", tmp_path / "paper", "--json")["activities"]["tapping"]
    assert list(table) == ["default", "paper-search", "paper", "mean-and-std", "retrieve-all"]
    assert table["default"]["f1"] > 0.85
    assert table["retrieve-all"]["f1"] == pytest.approx(0.5, abs=0.02)
    assert "±" in motion(*arguments)


def test_futures_and_the_map_are_drawn(lab, model, tmp_path):
    motion("futures", lab, "trial0", 9, "-o", tmp_path / "futures.svg", "--model", model)
    add_trial(tmp_path / "lab", 0, np.arange(0, 13, 0.1))
    motion("map", tmp_path / "lab", "-o", tmp_path / "map.svg", "--activity", "$a^$=rest")
    assert "psm2" in (tmp_path / "futures.svg").read_text()
    assert "$a^$" in (tmp_path / "map.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train LAB -o LAB/_manifest.json", "not overwritten"),
        ("train LAB -o TMP/no/model", "there is no folder"),
        ("train LAB -o TMP/model --preset papre", "did you mean 'paper'"),
        ("train LAB -o TMP/model --hold-out ana", "no subject 'ana'"),
        ("encode LAB --model LAB/_manifest.json", "not a motion model"),
        ("encode LAB --archive LAB", "neither a motion archive nor empty"),
        ("search LAB trial0 1 2 --archive TMP", "no archive yet"),
        ("search LAB trail0 1 2", "did you mean 'trial0'"),
        ("search LAB trial0 2 1", "must be before the end"),
        ("evaluate LAB --activity a=tapp", "did you mean 'tap'"),
        ("evaluate LAB --activity tap --trials trial[01]", "needs 3 subjects"),
        ("futures LAB trial0 99 -o TMP/a.png", "no motion at 99"),
        ("map LAB -o TMP/a.txt", "must end in .png"),
    ],
)
def test_bad_input_names_its_cause(lab, tmp_path, arguments, cause):
    words = [w.replace("LAB", str(lab)).replace("TMP", str(tmp_path)) for w in arguments.split()]
    with pytest.raises(InputError, match=cause):
        motion(*words)
