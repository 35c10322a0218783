"""All checks, in an order that puts a cause before its effects."""

from collections.abc import Callable
from functools import partial

from surgical_autonomy.task.values import Check
from surgical_autonomy.workflows.preflight.arms import ArmChecks
from surgical_autonomy.workflows.preflight.camera import CameraChecks
from surgical_autonomy.workflows.preflight.files import FileChecks
from surgical_autonomy.workflows.preflight.streams import StreamChecks
from surgical_autonomy.workflows.preflight.survey import Survey
from surgical_autonomy.workflows.preflight.verdict import verdict
from surgical_autonomy.workflows.setup import Setup


def input_checks(survey: Survey, setup: Setup) -> list[Check]:
    """Those that need no calibration, and so must pass before one is made."""
    camera, arms = CameraChecks(survey, setup), ArmChecks(survey, setup)
    checks: dict[str, Callable[[], str]] = {
        **{f"{name} state": partial(arms.state, name) for name in setup.robot.arms},
        "frames": arms.frames,
        "depth alignment": camera.alignment,
        "depth units": camera.depth_units,
        "pixels": camera.pixels,
    }
    streams = StreamChecks(survey, setup.settings.arm_controller).run()
    return streams + [verdict(name, check) for name, check in checks.items()]


def all_checks(survey: Survey, files: FileChecks) -> list[Check]:
    camera = CameraChecks(survey, files.setup)
    seen = [verdict("board", camera.board), verdict("tools", camera.tools)]
    return [*input_checks(survey, files.setup), *files.checks, *seen]
