"""Checks that each topic is there, and that its messages come often and on time."""

from collections.abc import Iterable

from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import Check
from surgical_autonomy.workflows.preflight.survey import Stream, Survey
from surgical_autonomy.workflows.preflight.verdict import Failure, unchecked, verdict

_MESSAGES_PER_TIMEOUT = 3
_REALSENSE = "on a RealSense: align_depth.enable:=true enable_sync:=true"
_RELIABLE = "publish it as reliable (on a RealSense: color_qos:=DEFAULT depth_qos:=DEFAULT)"


class StreamChecks:
    def __init__(self, survey: Survey, settings: ControllerSettings) -> None:
        self._survey = survey
        self._timeouts = {"image": settings.scene_timeout, "state": settings.feedback_timeout}

    def run(self) -> list[Check]:
        checks = self.topics, self.types, self.qos, self.rates, self.stamps
        names = "topics", "types", "QoS", "rates", "stamps"
        return [verdict(name, check) for name, check in zip(names, checks, strict=True)]

    def topics(self) -> str:
        streams = list(self._survey.of())
        if not (missing := [each for each in streams if not each.endpoints]):
            return f"all {len(streams)} are there"
        if len(missing) == len(streams):
            raise Failure(
                f"all {len(streams)} are missing, such as {_names([missing[0], missing[-1]])}",
                "start the robot and the camera, with this shell's ROS_DOMAIN_ID",
            )
        kinds = {each.kind in ("image", "info") for each in missing}
        remedies = {True: f"start the camera ({_REALSENSE})", False: "start the arms' software"}
        remedy = ", ".join(remedies[kind] for kind in sorted(kinds))
        raise Failure(f"missing: {_names(missing)}", f"{remedy}, or correct the profile's names")

    def types(self) -> str:
        for stream in self._present():
            expected = stream.channel.msgtype
            if found := {each.msgtype for each in stream.endpoints} - {expected}:
                old = "geometry_msgs/msg/TransformStamped" in found
                raise Failure(
                    f"{stream.name} is {' and '.join(sorted(found))}, not {expected}",
                    "use dVRK 2.2 or later" if old else "correct the topic's name in the profile",
                )
            if not stream.installed:
                raise Failure(
                    f"{expected} is not installed here", "source the dVRK's workspace first"
                )
        return "as expected"

    def qos(self) -> str:
        lossy = []
        for stream in self._present():
            if stream.kind == "event" and not any(each.latched for each in stream.endpoints):
                raise Failure(
                    f"{stream.name} is volatile, so a node that starts later never hears it",
                    "publish it as transient local",
                )
            if stream.kind == "command" and all(each.latched for each in stream.endpoints):
                raise Failure(
                    f"the subscriber of {stream.name} is transient local, and gets no command",
                    "subscribe to it as volatile",
                )
            if stream.kind == "image" and not all(each.reliable for each in stream.endpoints):
                lossy.append(stream)
                if (rate := _rate(stream)) < self._least_rate(stream):
                    detail = f"{stream.name} is best effort, and only {rate:.1f} Hz arrives"
                    raise Failure(detail, _RELIABLE)
        return (
            f"compatible, but best effort loses images: {_names(lossy)}" if lossy else "compatible"
        )

    def rates(self) -> str:
        streams = self._present("image", "info", "state")
        if silent := [each for each in streams if not each.stamps]:
            raise Failure(
                f"nothing arrives on {_names(silent)}",
                "check the camera's cable; a dVRK sends poses only while powered and homed, with "
                "an instrument in",
            )
        slowest = []
        for kind, what in (("image", "images"), ("state", "arm states")):
            stream = min(self._present(kind), key=_rate)
            rate, least = _rate(stream), self._least_rate(stream)
            if rate < least:
                raise Failure(
                    f"{stream.name} arrives at {rate:.1f} Hz, and {least:.1f} Hz is needed",
                    f"raise its rate, use USB 3 and this machine for the camera, and {_RELIABLE}"
                    if kind == "image"
                    else "publish arm states at 100 Hz (the dVRK node's option -p 0.01)",
                )
            slowest.append(f"{what} {rate:.0f} Hz")
        return ", ".join(slowest)

    def stamps(self) -> str:
        ages = []
        for stream in self._present("image", "state"):
            if not stream.stamps:
                continue
            if not stream.stamps[-1][0]:
                raise Failure(
                    f"{stream.name} has zero stamps",
                    "that is how a dVRK marks invalid data: power and home the arm",
                )
            if len(stream.stamps) > 2 and len({stamp for stamp, _ in stream.stamps}) == 1:
                raise Failure(f"the stamps of {stream.name} stand still", "restart its driver")
            if not stream.stamps[-1][1]:
                raise Failure("ROS time stands at zero", "the simulator must publish /clock")
            age = min((taken - stamp for stamp, taken in stream.stamps), key=abs)
            if abs(age) > self._timeouts[stream.kind]:
                raise Failure(
                    f"{stream.name} is stamped {abs(age):.2f} s {'ago' if age > 0 else 'ahead'}",
                    "synchronise the machines' clocks (chrony), and stamp with ROS time",
                )
            ages.append(age)
        if not ages:
            raise unchecked("messages")
        return f"at most {1000 * max(*ages, 0):.0f} ms old on arrival"

    def _present(self, *kinds: str) -> list[Stream]:
        streams = [each for each in self._survey.of() if each.kind in kinds or not kinds]
        if not (present := [each for each in streams if each.endpoints]):
            raise unchecked("topics")
        return present

    def _least_rate(self, stream: Stream) -> float:
        return _MESSAGES_PER_TIMEOUT / self._timeouts[stream.kind]


def _rate(stream: Stream) -> float:
    """By the stamps where they advance, since a busy machine takes messages in bursts."""
    for times in zip(*stream.stamps, strict=True):
        if min(times) > 0 and (span := max(times) - min(times)) > 0:
            return float((len(times) - 1) / span)
    return 0.0


def _names(streams: Iterable[Stream]) -> str:
    return ", ".join(stream.name for stream in streams)
