"""Whole calibrations. One is simulated; the others replay what its sensors gave, with mistakes."""

import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from rigs import error_mm, frames, moved

from surgical_autonomy.perception.calibration import touches
from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.calibration.hand_eye import load_hand_eye
from surgical_autonomy.perception.calibration.session import Session
from surgical_autonomy.sim.emulation import displaced
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.calibration import load_calibration
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.workflows.calibration import calibrate
from surgical_autonomy.workflows.setup import Setup
from surgical_autonomy.workflows.simulated_lab import SimulatedLab

SETUP = Setup.load(robot="dvrk", emulate=True)
BOARD, TRUTH = SETUP.board, displaced(SETUP.robot, 1)
PEGS = touches.pegs_to_touch(BOARD)
HAND_EYE = {
    name: TRUTH.camera.board_from_camera.inverse() @ arm.board_from_base
    for name, arm in TRUTH.arms.items()
}


@pytest.fixture(scope="module")
def takes():
    """The frame and both readings at rest, and at each touch."""
    with closing(Simulation(BOARD, TRUTH, SETUP.settings.simulator, SETUP.scenario())) as world:
        lab = SimulatedLab(world)

        def take():
            return {"frame": lab.frames(1)[0], **{arm: lab.reading(arm) for arm in ARMS}}

        rest = take()
        return {"rest": rest} | {
            (arm, peg): lab.operator.touch(arm, peg) and take() for arm in ARMS for peg in PEGS
        }


class Replay:
    def __init__(self, takes, answer=None):
        self._answer = answer or (lambda arm, peg: takes[arm, peg])
        self._take, self.asked, self.told = takes["rest"], [], []
        perception = SETUP.settings.perception
        self.session = Session(BOARD, SETUP.robot, perception, self, self, self.told.append)

    def clear_board(self):
        pass

    def touch(self, arm, peg):
        self.asked.append((arm, peg))
        self._take = self._answer(arm, peg)
        return self._take is not None

    def frames(self, _count):
        return [self._take["frame"]]

    def reading(self, arm):
        return self._take[arm]

    def run(self, **hand_eye):
        self.session.measure_board()
        return self.session.measure_arms(hand_eye)


def assert_true(calibration):
    assert error_mm(calibration.camera.pose, TRUTH.camera.board_from_camera) < 0.5
    for name, arm in calibration.arms.items():
        assert error_mm(arm.base.pose, TRUTH.arms[name].board_from_base) < 0.5


def test_a_calibration_is_saved_and_neither_a_new_nor_a_refused_one_destroys_it(takes, tmp_path):
    path = tmp_path / "lab.yaml"
    first = calibrate(Replay(takes).session, {}, path)
    assert_true(Setup.load(robot="dvrk", emulate=True, calibration=path).calibration)
    assert load_calibration(path) == first.calibration
    assert 0 < first.calibration.arms["psm1"].residual < 0.0002
    text, picture = path.read_text(), first.picture.read_bytes()

    refused = calibrate(Replay(takes, lambda *_: None).session, {}, path)
    assert "4 pegs or more" in refused.refusal
    assert (path.read_text(), first.picture.read_bytes()) == (text, picture)

    second = calibrate(Replay(takes).session, HAND_EYE, path)
    assert_true(second.calibration)
    assert (second.previous.read_text(), (tmp_path / "lab.1.png").read_bytes()) == (text, picture)
    assert len(list(tmp_path.iterdir())) == 4

    with pytest.raises(InputError, match="simulator/PSM1, but this robot's is at /PSM1"):
        Setup.load(robot="dvrk", calibration=path)
    path.write_text(text.replace("peg_height: 0.02", "peg_height: 0.03"))
    with pytest.raises(InputError, match="a board with other pegs"):
        Setup.load(robot="dvrk", emulate=True, calibration=path)


def test_slips_are_asked_for_again(takes):
    def changed(peg, **changes):
        return takes["psm1", peg] | {"psm1": replace(takes["psm1", peg]["psm1"], **changes)}

    slips = {
        ("psm1", "red"): changed("red", jaw=0.7),
        ("psm1", "blue"): changed("blue", wobble=0.003),
        ("psm2", "grey1"): takes["psm2", "grey3"],
    }
    mistaken = list(slips)
    replay = Replay(takes, lambda *touch: slips.pop(touch, takes[touch]))
    assert_true(replay.run())
    assert {touch for touch in replay.asked if replay.asked.count(touch) == 2} == set(mistaken)
    assert len(replay.told) == 3


@pytest.mark.parametrize(
    ("touched", "refusal"),
    [
        (PEGS[1:] + PEGS[:1], "the camera sees no tool"),
        (PEGS[::-1], "mirror order"),
        (PEGS[::2] + PEGS[1::2], "miss by"),
        (PEGS[:1] * 8, "hardly moved"),
    ],
)
def test_touches_of_the_wrong_pegs_are_refused_even_if_they_fit(takes, touched, refusal):
    with pytest.raises(PoorFitError, match=refusal):
        Replay(takes, lambda arm, peg: takes[arm, touched[PEGS.index(peg)]]).run()


def test_a_board_that_is_pushed_during_the_touches_is_refused(takes):
    pushed = frames(SETUP, camera=moved(x=4) @ TRUTH.camera.board_from_camera)[0]
    with pytest.raises(PoorFitError, match="moved by 4 mm during the touches"):
        Replay(takes, lambda *touch: takes[touch] | {"frame": pushed}).run()


def test_a_hand_eye_transform_of_another_convention_or_arm_is_refused(takes):
    for wrong in (moved(about_z=180) @ HAND_EYE["psm1"], moved(y=25) @ HAND_EYE["psm1"]):
        with pytest.raises(PoorFitError, match="optical frame"):
            Replay(takes).run(psm1=wrong)


def test_the_limits_allow_for_an_arm_that_errs_by_3_mm_at_random():
    random, base = np.random.default_rng(0), TRUTH.arms["psm1"].board_from_base
    tops = np.array([touches.peg_top(BOARD, peg) for peg in PEGS])
    # A mean length of 3 mm.
    trials = base.inverse().apply(tops + random.normal(0, 0.003 / 1.596, (200, *tops.shape)))
    fits = [touches.fit_touches(BOARD, "psm1", dict(zip(PEGS, t, strict=True))) for t in trials]
    assert sum(fit.poor for fit in fits) <= 2
    assert np.median([error_mm(fit.board_from_base, base) for fit in fits]) < 5


def test_touches_on_one_side_only_are_degenerate():
    touches.check_spread(BOARD, "psm1", PEGS[::2])
    with pytest.raises(PoorFitError, match="too close together"):
        touches.check_spread(BOARD, "psm1", ["green", "yellow", "grey3", "grey4"])


def test_hand_eye_files_are_read_in_each_form_and_bad_ones_are_named(tmp_path):
    pose, path = HAND_EYE["psm1"], tmp_path / "hand_eye.json"
    matrix = np.block([[pose.rotation, pose.position[:, None]], [np.zeros(3), 1]])

    def load(content):
        path.write_text(json.dumps(content, indent=1))
        return load_hand_eye(path)

    for content in (
        {"base-frame": {"reference-frame": "camera", "transform": matrix.tolist()}},
        {"transform": matrix.round(5).tolist()},
        {"position": pose.position.tolist(), "orientation": pose.quaternion().tolist()},
    ):
        assert error_mm(load(content), pose) < 0.01
    far = Pose(1000 * pose.position, pose.rotation)
    for content, cause in (
        ({"transform": matrix.T.tolist()}, "line 2.*transposed"),
        ({"transform": (matrix * [2, 1, 1, 1]).tolist()}, "not a rotation"),
        ({"position": far.position.tolist(), "orientation": [0, 0, 0, 1]}, "give metres"),
    ):
        with pytest.raises(InputError, match=cause):
            load(content)
