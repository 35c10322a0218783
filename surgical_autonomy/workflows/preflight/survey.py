"""What was heard on a robot's topics over a short time."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from surgical_autonomy.messages.arms import ArmTopics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.messages.channel import Channel, time_of
from surgical_autonomy.perception.calibration.readings import ArmReading, same_frame
from surgical_autonomy.task.geometry import length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import CameraFrame

Kind = Literal["image", "info", "state", "event", "command"]

KEPT: dict[Kind, int] = {"image": 12, "info": 12, "state": 300, "event": 100, "command": 0}


class Endpoint(NamedTuple):
    """A topic's other end: a publisher, or for a command, a subscriber."""

    msgtype: str
    reliable: bool
    latched: bool


@dataclass
class Stream:
    channel: Channel[Any]
    kind: Kind
    name: str
    """The topic's full name."""
    endpoints: list[Endpoint] = field(default_factory=list)
    installed: bool = True
    """Whether this machine has the message type."""
    messages: deque[Any] = field(init=False)
    stamps: list[tuple[float, float]] = field(default_factory=list)
    """Each message's stamp, and the time at which it was taken."""

    def __post_init__(self) -> None:
        self.messages = deque(maxlen=KEPT[self.kind])

    def add(self, message: Any, now: float) -> None:
        self.messages.append(message)
        if self.kind != "event":
            self.stamps.append((time_of(message), now))

    def values(self) -> list[Any]:
        """Those that are valid: a dVRK marks the others with a zero stamp."""
        valid = (each for each in self.messages if self.kind == "event" or time_of(each) > 0)
        return [self.channel.decode(message) for message in valid]

    @property
    def frame_id(self) -> str:
        return str(self.messages[-1].header.frame_id)


class Survey:
    def __init__(self, robot: Robot, namespace: str) -> None:
        self.camera = camera = CameraTopics(robot.camera)
        # With no base frame, so that the one which is configured now can be measured.
        self.arms = {
            name: ArmTopics(arm.namespace, robot.protocol) for name, arm in robot.arms.items()
        }
        self._protocol = robot.protocol
        self._streams: dict[str, Stream] = {}

        def expect(kind: Kind, *channels: Channel[Any]) -> None:
            for channel in channels:
                topic = channel.topic
                name = topic if topic.startswith("/") else f"{namespace.rstrip('/')}/{topic}"
                self._streams.setdefault(topic, Stream(channel, kind, name))

        expect("image", camera.colour, camera.depth)
        if not camera.lens:
            expect("info", camera.info)
        for arm in self.arms.values():
            expect("command", *arm.servo)
            expect("state", *arm.measured, *arm.setpoint)
            if robot.protocol.operating_state:
                expect("state", arm.local)
                expect("event", arm.operating_state, arm.tool_type)

    def __getitem__(self, channel: Channel[Any]) -> Stream:
        return self._streams[channel.topic]

    def of(self, *kinds: Kind) -> Iterator[Stream]:
        return (each for each in self._streams.values() if each.kind in kinds or not kinds)

    def forget(self) -> None:
        """Events are kept, since they are not sent again."""
        for stream in self.of("image", "info", "state"):
            stream.messages.clear()
            stream.stamps.clear()

    def frames(self) -> list[CameraFrame]:
        """Raises InputError for a malformed message."""
        frames: list[CameraFrame] = []
        add = self.camera.listeners(frames.append)
        heard = [(message, channel) for channel in add for message in self[channel].messages]
        for message, channel in sorted(heard, key=lambda each: time_of(each[0])):
            add[channel](channel.decode(message))
        return frames

    def reading(self, name: str, at: float | None = None) -> ArmReading | None:
        """The arm's newest valid state, or that nearest to a time."""
        arm = self.arms[name]
        measured = self[arm.measured.pose].values()
        local = self[arm.local].values() if self._protocol.operating_state else measured
        jaws = self[arm.measured.jaw].values() if self._protocol.jaw_feedback else [(0, [None])]
        if not (measured and local and jaws):
            return None
        wanted = min(measured[-1][0], local[-1][0]) if at is None else at
        time, pose = min(local, key=lambda each: abs(each[0] - wanted))
        frame = min(measured, key=lambda each: abs(each[0] - time))[1] @ pose.inverse()
        return ArmReading(
            pose,
            jaws[-1][1][0],
            max(length(each.position - pose.position) for _, each in local),
            None if same_frame(frame, None, within=1e-5) else frame,
            self[arm.measured.pose].frame_id,
        )
