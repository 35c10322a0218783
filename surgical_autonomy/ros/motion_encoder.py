"""The `motion_encoder` node."""

from functools import partial

from surgical_autonomy.messages.motion import ACTIVITY_SCORES, ENCODING, send_motion
from surgical_autonomy.ros.node import PartNode
from surgical_autonomy.task.values import ArmState

_POLLING_PERIOD = 0.025
_QUEUE_DEPTH = 1000
_SILENCE_SECONDS = 2.0


class MotionEncoderNode(PartNode):
    def __init__(self) -> None:
        super().__init__("motion_encoder")
        self._encoder = self.setup.motion_encoder()
        self._sample_time = float("-inf")
        self.advertise(ENCODING, ACTIVITY_SCORES)
        for name, arm in self.arms.items():
            self.listen_to_arm(arm, partial(self._add, name), _QUEUE_DEPTH)
        self.poll(_POLLING_PERIOD, self.take_messages)

    def problem(self) -> str | None:
        if self.now() - self._sample_time < _SILENCE_SECONDS:
            return None
        return "waiting for an arm's measured_cp and jaw/measured_js"

    def figures(self) -> dict[str, str]:
        return {"Model": self._encoder.description}

    def _add(self, arm: str, state: ArmState) -> None:
        for sample in self._encoder.add(arm, state):
            self._sample_time = sample.time
            send_motion(self.send, sample)
