"""Opens any recording. A lab's own rosbag is read as if our recorder had made it."""

from pathlib import Path

from surgical_autonomy.data.bag_reader import BagReader
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.workflows.recording import describe_run
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.setup import Setup


def is_ours(path: Path) -> bool:
    with BagReader(path) as bag:
        return any(topic.msgtype == topics.RUN_INFO.msgtype for topic in bag.topics.values())


def has_actions(run: RecordedRun) -> bool:
    return next(run.values(topics.ACTION), None) is not None


def open_run(path: Path, setup: Setup | None = None) -> RecordedRun:
    """`setup` is for a bag that does not hold its own."""
    if is_ours(path):
        if setup:
            raise InputError(f"{path}: holds its own robot, board and calibration; give none")
        return RecordedRun(path)
    if setup is None:
        hint = "`motion label` and `report` take it with --robot, --board and --calibration"
        raise InputError(f"{path}: has no run_info, so it is not from our recorder; {hint}")
    return _ForeignRun(path, setup)


class _ForeignRun(RecordedRun):
    def __init__(self, path: Path, setup: Setup) -> None:
        self._setup = setup
        super().__init__(path)
        raw = CameraTopics(self.robot.camera)
        if self.full_name(self.camera.colour) not in self.bag.topics:
            self.camera.colour = raw.colour
        if self.full_name(self.camera.depth) not in self.bag.topics:
            self.camera.depth = raw.depth

    def _read_entries(self) -> dict[str, str]:
        self._prefix = "/"
        entries = describe_run(self._setup, None, "observe")
        return {name: entries[name] for name in ("mode", "board", "robot", "settings")}
