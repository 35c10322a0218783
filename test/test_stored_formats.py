"""Files that a release wrote. Every later release must open them, so they are never regenerated."""

from pathlib import Path

from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.messages import topics
from surgical_autonomy.planning.rules import load_rules
from surgical_autonomy.task.layout import load_layout
from surgical_autonomy.task.robot import load_robot
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.report import write_report
from surgical_autonomy.workflows.setup import Setup

VERSION_1 = Path(__file__).parent / "stored/v1"


def test_a_version_1_recording_opens_whole(tmp_path):
    with RecordedRun(VERSION_1 / "recording") as run:
        assert run.settings.simulator.image_width == 320
        assert len(next(run.values(topics.PLAN)).plan.actions) == 5
        assert list(run.values(topics.TASK_STATUS))[-1].state == "aborted"
        assert next(run.values(topics.SCORE)).final == {"red": "grey1"}
        assert [scene.rings["red"].peg for scene, _ in run.perceive_again()] == ["grey1"] * 4
        for name in ("layout", "axioms", "domain", "goal"):
            (tmp_path / name).write_text(run.entries[name])
        assert load_layout(str(tmp_path / "layout"), run.board) == {"red": "grey1"}
    rules = load_rules(tmp_path / "axioms", domain=tmp_path / "domain", goal=tmp_path / "goal")
    assert "grasp" in rules.program
    write_report(VERSION_1 / "recording", tmp_path / "report.html")
    assert "operator aborted" in (tmp_path / "report.html").read_text()


def test_a_version_1_dataset_opens_whole():
    (trial,) = Dataset(VERSION_1 / "dataset")
    assert (trial.info.subject, trial.signals.shape) == ("sim", (45, 14))
    assert "reach" in set(trial.labels())


def test_a_version_1_calibration_opens_whole():
    setup = Setup.load(robot="dvrk", emulate=True, calibration=VERSION_1 / "calibration.yaml")
    assert setup.robot.camera.pose == setup.calibration.camera != load_robot("dvrk").camera.pose
    assert all(arm.frame for arm in setup.robot.arms.values())
