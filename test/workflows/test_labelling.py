"""`demonstrate` and `motion label`, on one simulated handover and on a lab's own rosbag."""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import yaml
from report_bags import chart_data, write_bag

from surgical_autonomy.cli.main import main
from surgical_autonomy.data.bag_writer import BagWriter
from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.data.typestore import typestore
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.messages.channel import nanoseconds
from surgical_autonomy.planning.rules import reference_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.values import ActionRequest
from surgical_autonomy.workflows.axioms.sources import read_sources
from surgical_autonomy.workflows.labelling.demonstration import record_demonstration
from surgical_autonomy.workflows.labelling.recordings import label
from surgical_autonomy.workflows.recording import build_for_bag
from surgical_autonomy.workflows.replay import RecordedRun

EPOCH = 1_790_000_000.0


@pytest.fixture(scope="module")
def demonstration(setup, tmp_path_factory):
    """The bag with its labels, the true actions, and the labelled steps."""
    bag = tmp_path_factory.mktemp("labelling") / "monday"
    scenario = Scenario("one", {"red": "grey3"}, 0, "nominal")
    score, truth = record_demonstration(setup, scenario, bag)
    assert score.success
    return bag, truth, label(bag).steps


@pytest.fixture
def command(demonstration, tmp_path, monkeypatch, capsys):
    def command(line):
        monkeypatch.setattr(sys, "argv", ["surgical-autonomy", *line.split(), "--json"])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    shutil.copytree(demonstration[0], "monday")
    return command


def essentials(steps):
    return [(s.action, s.time, s.outcome, s.penalty, s.fluents) for s in steps]


def test_the_bag_is_simulated_and_tells_nothing_of_the_actions(demonstration):
    with RecordedRun(demonstration[0]) as run:
        assert run.robot.simulated
        assert (run.entries["mode"], run.entries["demonstrator"]) == ("observe", "simulated")
        for channel in (topics.ACTION, topics.ACTION_STATUS, topics.PLAN, topics.TASK_STATUS):
            assert not list(run.values(channel))


def test_every_action_is_named_near_its_start_in_a_state_that_allows_it(demonstration, setup):
    _, truth, steps = demonstration
    assert len(truth) > 9, "this seed has a second try"
    assert [step.action for step in steps] == [each.action for each in truth]
    assert np.median([abs(s.time - t.start) for s, t in zip(steps, truth, strict=True)]) < 0.3
    reference = Transitions(setup.board, reference_rules())
    for step in steps:
        assert step.outcome == "failed" or reference.after(step.fluents, (step.action,))


def test_a_bag_gives_the_same_steps_with_its_labels_file_and_without(command, demonstration):
    for sources in (["monday/labels.yaml"], ["."], ["monday", "monday/labels.yaml"]):
        (execution,) = read_sources(map(Path, sources))
        assert (execution.name, essentials(execution.steps)) == (
            "monday",
            essentials(demonstration[2]),
        )
    Path("monday/labels.yaml").unlink()
    (execution,) = read_sources([Path("monday")])
    assert essentials(execution.steps) == essentials(demonstration[2])
    assert not Path("monday/labels.yaml").exists()


def test_corrections_are_kept_learned_from_and_shown(command, demonstration):
    path = Path("monday/labels.yaml")
    file = yaml.safe_load(path.read_text())
    first, *_, release = file["steps"]
    first["confidence"] = 0.6
    del release["fluents"], release["confidence"], release["end"]
    file["steps"].append({"action": "move(psm1,peg,blue)"})
    path.write_text(corrected := yaml.safe_dump(file))

    status, result = command("motion label monday")
    assert (status, path.read_text()) == (2, corrected)
    assert "has been corrected" in result["error"]
    (execution,) = read_sources([Path("monday")])
    first, *_, release, added = execution.steps
    assert (first.penalty, release.penalty) == (1, None)
    assert release.fluents == demonstration[2][-1].fluents
    assert atom("on", "ring", "red", "peg", "red") in added.fluents
    moves = sum(step.action.args[1:2] == ("peg",) for step in demonstration[2])
    assert command("learn monday")[1]["actions"]["move(A,peg,P)"]["positive"] == moves + 1

    assert command("report monday -o page.html")[0] == 0
    data = chart_data(Path("page.html").read_text(encoding="utf-8"))
    shown = [(each["span"][0], each["action"]) for each in data["labels"]]
    assert shown == [(step.time, str(step.action)) for step in demonstration[2]]
    assert data["labels"][0]["doubtful"]
    assert data["labels"][-1]["span"][1] == pytest.approx(data["seconds"], abs=0.01)


def test_labels_reach_the_dataset_and_follow_corrections(command, demonstration):
    def add(bag):
        status, result = command(f"dataset add lab {bag}")
        assert status == 0, result
        (trial,) = Dataset("lab")
        return result, trial

    path = Path("monday/labels.yaml")
    shutil.copytree("monday", "backup")
    file = yaml.safe_load(path.read_text())
    path.unlink()
    assert add("monday --subject ana")[1].segments == []

    path.write_text(yaml.safe_dump(file))
    result, trial = add("monday")
    assert (result["added"], result["relabelled"], trial.info.subject) == ([], ["monday"], "ana")
    assert set(trial.labels()) == {"", "reach", "grasp", "extract", "hand_over", "place"}
    for segment, step in zip(trial.segments, demonstration[2], strict=True):
        assert (segment.action, segment.outcome) == (str(step.action), step.outcome)
        assert segment.start == pytest.approx(step.time, abs=0.02)
    assert add("monday")[0]["already_present"] == ["monday"]

    file["steps"] = [{"time": 1.0, "action": "move(psm1,ring,red)"}, {"action": "release(psm1)"}]
    path.write_text(yaml.safe_dump(file))
    result, trial = add("monday backup")
    assert "another copy" in result["skipped"][0]
    assert "took 1 of 2 steps" in trial.info.notes[0]
    assert set(trial.labels("psm1")[trial.time > 1.1]) == {"reach"}

    path.write_text(path.read_text().replace("move(psm1", "move(psm7"))
    assert "no arm 'psm7'" in command("dataset add lab monday")[1]["error"]
    path.unlink()
    assert add("monday")[1].info == trial.info


def test_labels_with_no_origin_are_left_out_of_a_dataset(command):
    Path("monday/labels.yaml").write_text("steps: [{time: 1, action: release(psm1)}]")
    (trial,) = command("dataset add lab monday")[1]["trials"]
    assert (trial["labels"], "no 'origin'" in trial["notes"][0]) == ([], True)


def test_a_labs_own_bag_is_labelled_given_its_profile(command, demonstration, setup):
    # Raw images, the wall clock, and the jaws and poses on a dVRK's topics.
    Path("lab.yaml").write_text(
        "extends: sim\nsimulated: false\nsimulator: null\n"
        "arms: {psm1: {namespace: /PSM1}, psm2: {namespace: /PSM2}}\n"
    )
    with RecordedRun("monday") as run, closing(BagWriter("lab")) as bag:
        raw = CameraTopics(setup.robot.camera)
        copies = {run.camera.colour: raw.colour, run.camera.depth: raw.depth}
        copies |= {
            c: c for c in (run.camera.info, *(c for a in run.arms.values() for c in a.measured))
        }

        def copier(channel):
            topic = "/" + channel.topic.replace("simulator/PSM", "PSM")
            bag.add_topic(topic, channel.msgtype, None, False)

            def copy(value):
                if value[0] < demonstration[1][2].start:
                    message = channel.encode(build_for_bag, (EPOCH + value[0], value[1]))
                    data = typestore().serialize_cdr(message, channel.msgtype)
                    bag.write(topic, nanoseconds(EPOCH + value[0]), data)

            return copy

        list(run.play({source: copier(target) for source, target in copies.items()}))

    assert "--robot" in command("learn lab")[1]["error"]
    assert "has no topic /simulator/PSM1" in command("motion label lab --robot sim")[1]["error"]
    Path("lab/labels.yaml").write_bytes(Path("monday/labels.yaml").read_bytes())
    status, result = command("motion label lab --robot lab.yaml")
    assert status == 0
    assert [(each["action"], each["start"]) for each in result["actions"]] == [
        (str(step.action), pytest.approx(step.time, abs=0.11)) for step in demonstration[2][:2]
    ]
    assert len(read_sources([Path("lab")])[0].steps) == 2
    assert command("dataset add data lab")[0] == 0
    starts = [segment.start for segment in Dataset("data")["lab"].segments]
    assert starts == pytest.approx([each["start"] for each in result["actions"]], abs=0.02)
    assert command("report lab --robot lab.yaml -o page.html")[0] == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("motion label nowhere", "no such file"),
        ("motion label monday -o monday/metadata.yaml", "not overwritten"),
        ("motion label monday -o labels.txt", "ends in .yaml"),
        ("motion label monday -o absent/labels.yaml", "no folder"),
        ("motion label monday --robot dvrk", "needs --calibration"),
        ("motion label monday --board board.yaml", "need --robot"),
        ("demonstrate --record monday", "never overwrites"),
        ("demonstrate --record new --scene standrad", "did you mean"),
    ],
)
def test_bad_input_is_named(command, line, cause):
    status, result = command(line)
    assert status == 2
    assert cause in result["error"]


def test_recordings_that_are_no_demonstration_are_refused(tmp_path):
    request = topics.ACTION, ActionRequest(1.0, 1, atom("release", "psm1"))
    for name, options, cause in [
        ("robot", {"events": [request]}, "the robot's own actions"),
        ("blind", {"filmed": lambda _: False}, "no colour frame"),
        ("armless", {"moving": lambda _: False}, "no poses"),
        ("empty", {}, "no ring was seen"),
    ]:
        with pytest.raises(InputError, match=cause):
            label(write_bag(tmp_path / name, seconds=1, **options))
        assert not (tmp_path / name / "labels.yaml").exists()


def test_fluents_cannot_follow_from_nothing(tmp_path):
    (tmp_path / "run.yaml").write_text("steps:\n- action: release(psm1)\n")
    with pytest.raises(InputError, match=r"line 2: .*give its 'fluents'"):
        read_sources([tmp_path])
