"""Checks of the arms' frames and states."""

from surgical_autonomy.control.interlock import is_instrument
from surgical_autonomy.perception.calibration.readings import ArmReading, same_frame
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.geometry import length
from surgical_autonomy.workflows.preflight.survey import Survey
from surgical_autonomy.workflows.preflight.verdict import Failure, unchecked
from surgical_autonomy.workflows.setup import Setup

_CLEAR_OF_CANNULA = 0.045
"""A dVRK alters or refuses a Cartesian goal that has the wrist nearer to the remote centre."""
_HOME = "power and home it on the dVRK's console, or call the launch's home service"


class ArmChecks:
    def __init__(self, survey: Survey, setup: Setup) -> None:
        self._survey, self._robot, self._calibration = survey, setup.robot, setup.calibration

    def frames(self) -> str:
        found = []
        for name, arm in self._robot.arms.items():
            reading = self._reading(name)
            found.append(f"{name} in '{reading.frame_id}'")
            if not self._calibration:
                continue
            remedy = "restore the arm's base frame, or calibrate again"
            if reading.frame_id != (calibrated := self._calibration.arms[name].frame_id):
                raise Failure(f"{found[-1]}, but it was calibrated in '{calibrated}'", remedy)
            if not same_frame(reading.frame, arm.frame.pose if arm.frame else None):
                raise Failure(f"the base frame of {name} has changed since the calibration", remedy)
        return ", ".join(found) + (", as calibrated" if self._calibration else "")

    def state(self, name: str) -> str:
        tool, found = self._robot.tool_of(name), []
        if self._robot.protocol.operating_state:
            found = [self._operating_state(name), self._tool_type(name)]
        reach = length(kinematics.wrist_point(tool, self._reading(name).base_from_tool))
        found.append(f"wrist {1000 * reach:.0f} mm from the remote centre")
        if reach < _CLEAR_OF_CANNULA:
            raise Failure(found[-1], "insert the instrument until its wrist is over the board")
        return ", ".join(found)

    def _operating_state(self, name: str) -> str:
        if not (states := self._survey[self._survey.arms[name].operating_state].values()):
            raise unchecked("its operating_state")
        # Old events are replayed.
        state = max(reversed(states), key=lambda each: each.time)
        if state.state == "FAULT":
            raise Failure("FAULT", f"find the cause and disable the arm; then {_HOME}")
        if state.state != "ENABLED" or not state.is_homed:
            raise Failure(f"{state.state}, {'' if state.is_homed else 'not '}homed", _HOME)
        return "enabled and homed"

    def _tool_type(self, name: str) -> str:
        types = self._survey[self._survey.arms[name].tool_type].values()
        expected = self._robot.tool_of(name).type
        if not (types and types[-1]):
            raise Failure("no instrument is reported", "put one in, and name it on the console")
        if expected and not is_instrument(types[-1], expected):
            raise Failure(
                f"the instrument is {types[-1]}, but the profile has {expected}",
                "change the instrument, or the arm's variant in the profile",
            )
        return str(types[-1])

    def _reading(self, name: str) -> ArmReading:
        if not (reading := self._survey.reading(name)):
            raise unchecked(f"a valid pose of {name}")
        return reading
