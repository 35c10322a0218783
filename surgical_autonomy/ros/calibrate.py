"""Collects frames and arm states for `calibrate`. This node has no way to command an arm."""

from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.calibration.readings import ArmReading
from surgical_autonomy.ros.preflight_listener import CommandNode
from surgical_autonomy.task.values import CameraFrame

PATIENCE_SECONDS = 30.0

_READING_SECONDS = 0.2


class CalibrateNode(CommandNode):
    def frames(self, count: int) -> list[CameraFrame]:
        self.begin_window()
        frames: dict[float, CameraFrame] = {}
        images, taken = list(self.survey.of("image")), 0

        def enough() -> bool:
            nonlocal taken
            if min(len(each.stamps) for each in images) >= taken + count - len(frames):
                taken = min(len(each.stamps) for each in images)
                frames.update({frame.time: frame for frame in self.survey.frames()})
            return len(frames) >= count

        if not self.wait(enough, PATIENCE_SECONDS):
            raise PoorFitError("the camera's images have stopped: run doctor")
        return list(frames.values())[-count:]

    def reading(self, arm: str) -> ArmReading:
        self.begin_window()
        stamps = self.survey[self.survey.arms[arm].measured.pose].stamps
        self.wait(
            lambda: stamps and stamps[-1][0] - stamps[0][0] > _READING_SECONDS, PATIENCE_SECONDS
        )
        if not (reading := self.survey.reading(arm)):
            raise PoorFitError(f"{arm} no longer sends a valid pose: run doctor")
        return reading
