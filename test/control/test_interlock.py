import numpy as np
import pytest

from surgical_autonomy.control.homing import Homing
from surgical_autonomy.control.interlock import Interlock
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import load_robot
from surgical_autonomy.task.values import ArmState, OperatingState

READY = OperatingState(1.0, "ENABLED", True, False)


def at(time, x=0.0, jaw=0.5):
    return ArmState(time, Pose(np.array([x, 0, -0.1]), np.eye(3)), jaw)


@pytest.fixture
def interlock():
    interlock = Interlock(load_robot("dvrk"))
    for arm in ARMS:
        interlock.add_state(arm, READY)
        interlock.add_tool_type(arm, "LARGE_NEEDLE_DRIVER:400006[12]")
        interlock.add_reported(arm, at(1.0))
    assert interlock.problem(1.0) is None
    return interlock


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"state": "FAULT"}, "psm2 has a fault"),
        ({"state": "PAUSED"}, "psm2 is paused"),
        ({"is_homed": False}, "psm2 is not homed"),
        ({"is_busy": True}, "psm2 is busy"),
    ],
)
def test_an_arm_must_be_ready_by_its_newest_state(interlock, change, words):
    interlock.add_state("psm2", READY._replace(time=0.5, **change))
    assert interlock.problem(1.0) is None
    interlock.add_state("psm2", READY._replace(time=2.0, **change))
    assert words in interlock.problem(2.0)


def test_another_instrument_or_base_frame_is_refused(interlock):
    interlock.compare_frames("psm2", at(2.0), 2.0, at(2.0, x=0.02).base_from_tool)
    assert "base frame of psm2" in interlock.problem(2.0)
    interlock.add_tool_type("psm1", "CADIERE_FORCEPS:400049")
    assert "CADIERE_FORCEPS" in interlock.problem(2.0)


def test_late_echoes_pass_and_a_clamped_setpoint_does_not(interlock):
    for step in range(1, 60):
        time = 5 + step / 100
        interlock.add_sent("psm1", at(time, x=step / 1000))
        interlock.add_reported("psm1", at(time, x=max(step - 5, 0) / 1000))
    assert interlock.problem(time) is None
    for step in range(60, 100):
        time = 5 + step / 100
        interlock.add_sent("psm1", at(time, x=step / 1000))
        interlock.add_reported("psm1", at(time, x=0.06))
    assert "tracking error: psm1 clamps" in interlock.problem(time)


def test_slow_teleoperation_is_noticed_and_lapses(interlock):
    for step in range(100):
        interlock.add_reported("psm1", at(2 + step / 100, x=step * 1e-5))
    assert "teleoperation or another program moves psm1" in interlock.intruder("psm1", 3.0)
    assert interlock.intruder("psm2", 3.0) is None
    assert interlock.problem(4.5) is None


def test_with_no_setpoint_stream_a_motion_starts_from_the_last_command(interlock):
    interlock.add_sent("psm1", at(1.0, x=0.001))
    assert interlock.remembered_setpoint("psm1", at(9.0)).base_from_tool.position[0] == 0.001
    assert interlock.remembered_setpoint("psm1", at(9.0, x=0.03)).base_from_tool.position[0] == 0.03


def test_homing_sends_each_command_once_and_then_lapses():
    disabled, enabled = (OperatingState(0, word, False, False) for word in ("DISABLED", "ENABLED"))
    homing = Homing(0.0)
    states = [disabled, disabled, enabled, enabled, READY]
    assert [homing.command(each, 1.0) for each in states] == ["enable", None, "home", None, None]
    assert Homing(0.0).command(enabled, 60.0) is None
    already_homed = Homing(0.0)
    assert [already_homed.command(each, 1.0) for each in (READY, disabled)] == [None, None]
