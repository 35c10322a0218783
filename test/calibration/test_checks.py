"""The checks of `doctor`, on messages from a simulated dVRK with one thing wrong at a time."""

from contextlib import closing
from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest
from rigs import frames, moved

from surgical_autonomy.messages.arms import arm_topics
from surgical_autonomy.sim.emulation import displaced
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.calibration import Calibration
from surgical_autonomy.task.robot import Placement
from surgical_autonomy.task.values import OperatingState
from surgical_autonomy.workflows.preflight.checks import all_checks
from surgical_autonomy.workflows.preflight.files import FileChecks
from surgical_autonomy.workflows.preflight.survey import Endpoint, Survey
from surgical_autonomy.workflows.preflight.verdict import UNCHECKED
from surgical_autonomy.workflows.setup import Setup

SETUP = Setup.load(robot="dvrk")
TRUTH = displaced(SETUP.robot, 2)
TOOL = "LARGE_NEEDLE_DRIVER:400006[12]"


def build(_msgtype, **fields):
    return SimpleNamespace(**fields)


@pytest.fixture(scope="module")
def lab():
    world_of = TRUTH.emulation(), SETUP.settings.simulator, SETUP.scenario()
    with closing(Simulation(SETUP.board, *world_of)) as simulation:
        while not (frame := simulation.tick()):
            pass
        return frame, {arm: simulation.world.measured(arm) for arm in TRUTH.arms}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    board, path = SETUP.board, tmp_path_factory.mktemp("lab") / "calibration.yaml"
    pegs = {name: peg.at for name, peg in board.pegs.items()}
    calibration = Calibration(
        made=datetime(2027, 1, 1),
        camera=TRUTH.camera.pose,
        board={"pegs": pegs, "peg_height": 0.02, "residual": 0.0002, "colour": board.colour},
        arms={
            name: {
                "namespace": a.namespace,
                "base": a.base,
                "frame": a.frame,
                "frame_id": "configured",
            }
            for name, a in TRUTH.arms.items()
        },
        ring_colours={},
    )
    path.write_text(calibration.text())
    return FileChecks(SETUP, path)


@pytest.fixture
def hear(lab):
    def listen(
        frame=lab[0], states=lab[1], robot=TRUTH, *, hertz=10, skew=0.0, age=0.02, valid=True,
        state=("ENABLED", True), tool=TOOL,
    ):  # fmt: skip
        survey = Survey(SETUP.robot, "/peg_transfer")
        for stream in survey.of():
            stream.endpoints = [Endpoint(stream.channel.msgtype, True, stream.kind == "event")]

        def send(channel, value):
            survey[channel].add(channel.encode(build, value), now + age)

        for now in 100 + np.arange(3) / hertz:
            send(survey.camera.info, (now, frame.intrinsics))
            send(survey.camera.colour, (now, frame.colour))
            send(survey.camera.depth, (now + skew, frame.depth))
        for name, arm in arm_topics(robot).items():
            send(arm.operating_state, OperatingState(99.0, *state, False))
            send(arm.operating_state, OperatingState(1.0, "DISABLED", False, False))
            send(arm.tool_type, tool)
            for now in 100 + np.arange(5) / 100:
                stamped = replace(states[name], time=now * valid)
                arm.measured.send(send, stamped)
                arm.setpoint.send(send, stamped)
                send(arm.local, (stamped.time, stamped.base_from_tool))
        return survey

    return listen


@pytest.fixture
def failures(files):
    """What each check that failed in its own right says."""

    def check(survey):
        failed = (each for each in all_checks(survey, files) if not each.passed)
        return {
            each.name: f"{each.detail}; {each.remedy}"
            for each in failed
            if not each.detail.startswith(UNCHECKED)
        }

    return check


def test_a_sound_lab_passes_every_check(hear, files):
    checks = all_checks(hear(), files)
    assert [each for each in checks if not each.passed] == []
    assert len(checks) == 16


def test_with_nothing_running_every_check_of_the_robot_fails(files):
    passed = {each.name for each in all_checks(Survey(SETUP.robot, "/"), files) if each.passed}
    assert passed == {"calibration", "model", "axioms"}


def test_a_changed_base_frame_or_frame_id_is_found(hear, failures):
    turned = Placement.of(moved(about_z=180) @ TRUTH.arms["psm2"].frame.pose)
    found = failures(hear(robot=TRUTH.changed({"arms": {"psm2": {"frame": turned}}})))
    assert list(found) == ["frames"]
    assert "base frame of psm2 has changed" in found["frames"]
    found = failures(hear(robot=TRUTH.changed({"arms": {"psm1": {"frame": None}}})))
    assert "psm1 in 'PSM1_base', but it was calibrated in 'configured'" in found["frames"]


@pytest.mark.parametrize("motion", [moved(about_z=180), moved(y=20), moved(x=-20)])
def test_a_tool_that_is_not_where_its_kinematics_say_is_found(hear, failures, lab, motion):
    state = replace(lab[1]["psm1"], base_from_tool=motion @ lab[1]["psm1"].base_from_tool)
    found = failures(hear(states=lab[1] | {"psm1": state}))
    assert list(found) == ["tools"]
    assert "psm1" in found["tools"]


def test_a_camera_that_has_moved_is_found(hear, failures):
    camera = moved(x=12) @ TRUTH.camera.board_from_camera
    frame = frames(replace(SETUP, robot=TRUTH.emulation()), camera=camera)[0]
    assert "mm from its calibrated place" in failures(hear(frame))["board"]


def test_incompatible_qos_names_the_topic_and_the_setting(hear, failures):
    survey = hear()
    stream = survey[survey.arms["psm2"].operating_state]
    stream.endpoints = [stream.endpoints[0]._replace(latched=False)]
    assert "/PSM2/operating_state is volatile" in failures(survey)["QoS"]
    assert "transient local" in failures(survey)["QoS"]


def test_best_effort_images_pass_only_if_enough_of_them_arrive(hear, failures):
    def lossy(hertz):
        survey = hear(hertz=hertz)
        stream = survey[survey.camera.colour]
        stream.endpoints = [stream.endpoints[0]._replace(reliable=False)]
        return failures(survey)

    assert lossy(30) == {}
    found = lossy(4)
    assert "color/image_raw is best effort, and only 4.0 Hz arrives" in found["QoS"]
    assert "color_qos:=DEFAULT" in found["QoS"]
    assert "at 4.0 Hz" in found["rates"]


def test_depth_may_be_whole_millimetres_or_metres_with_holes_but_nothing_else(hear, failures, lab):
    frame = lab[0]
    assert frame.depth.dtype == np.uint16
    metres = frame.depth.astype(np.float32) / 1000
    metres[::7, ::3], metres[3::7, ::3] = np.nan, np.inf
    assert failures(hear(replace(frame, depth=metres))) == {}
    for depth, cause in (
        (frame.depth.astype(np.float32), "32FC1 in metres"),
        (frame.depth * 10, "16UC1 in millimetres"),
        (frame.depth // 2, "but the calibration has it at 0.2"),
        (frame.depth * 0, "nearest range"),
    ):
        assert cause in failures(hear(replace(frame, depth=depth)))["depth units"]


def test_depth_that_is_not_aligned_or_synchronised_names_the_drivers_options(hear, failures, lab):
    other_frame = hear()
    for message in other_frame[other_frame.camera.depth].messages:
        message.header.frame_id = "camera_depth_optical_frame"
    for survey, cause in (
        (hear(replace(lab[0], depth=lab[0].depth[:360])), "depth 640x360"),
        (other_frame, "in 'camera_depth_optical_frame'"),
        (hear(skew=0.016), "stamped 16 ms apart"),
    ):
        found = failures(survey)["depth alignment"]
        assert cause in found
        assert "align_depth.enable:=true and enable_sync:=true" in found


def test_too_few_pixels_across_a_ring_fail(hear, failures):
    coarse = {"image_width": 200, "image_height": 150}
    frame = frames(replace(SETUP, robot=TRUTH.emulation()), **coarse)[0]
    assert "its tube, where 4 are needed" in failures(hear(frame))["pixels"]


@pytest.mark.parametrize(
    ("fault", "name", "cause"),
    [
        ({"valid": False}, "stamps", "zero stamps"),
        ({"age": -3.0}, "stamps", "3.00 s ahead"),
        ({"age": 1.0}, "stamps", "chrony"),
        ({"state": ("FAULT", True)}, "psm1 state", "FAULT"),
        ({"state": ("ENABLED", False)}, "psm2 state", "not homed"),
        ({"tool": "PROGRASP_FORCEPS:400093"}, "psm1 state", "but the profile has LARGE_NEEDLE"),
    ],
)
def test_an_arm_that_is_not_ready_is_named(hear, failures, fault, name, cause):
    assert cause in failures(hear(**fault))[name]


def test_an_old_dvrk_is_told_by_its_message_type(hear, failures):
    survey = hear()
    old = Endpoint("geometry_msgs/msg/TransformStamped", True, False)
    survey[survey.arms["psm1"].measured.pose].endpoints = [old]
    assert "dVRK 2.2 or later" in failures(survey)["types"]


def test_bad_files_are_failed_checks(tmp_path):
    empty = tmp_path / "empty"
    empty.touch()
    checks = FileChecks(SETUP, empty, empty, empty).checks
    assert [(each.passed, bool(each.remedy)) for each in checks] == [(False, True)] * 3
    assert FileChecks(SETUP).checks[0].detail == "none was given"
