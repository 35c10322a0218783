"""The `perception` node."""

import time
from collections import deque
from dataclasses import replace
from functools import partial

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.camera import CameraTopics, image_channel
from surgical_autonomy.messages.markers import scene_markers
from surgical_autonomy.perception.drift import DriftMonitor
from surgical_autonomy.perception.overlay import draw_overlay
from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.ros.node import PartNode, build, message_class
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.values import CameraFrame, Scene, TaskStatus

_OVERLAY = image_channel("overlay")
_SILENCE_SECONDS = 1.0
_FRAMES_KEPT = 4
_POLLING_PERIOD = 0.04


class PerceptionNode(PartNode):
    def __init__(self) -> None:
        super().__init__("perception")
        setup = self.setup
        self._perceiver = Perceiver(setup.board, setup.robot, setup.settings.perception)
        self._drift = DriftMonitor(setup.board, setup.robot)
        self._moved: str | None = None
        self._camera = CameraTopics(setup.robot.camera)
        self._frames: deque[CameraFrame] = deque(maxlen=_FRAMES_KEPT)
        self._frame_time = self._scene_time = float("-inf")
        self._captions: list[str] = []
        self._milliseconds = 0.0
        self.advertise(topics.SCENE, topics.FLUENTS)
        self.advertise(_OVERLAY, depth=1)
        markers = message_class("visualization_msgs/msg/MarkerArray")
        self._markers = self.create_publisher(markers, "markers", 1)
        # Images are reliable, because most best-effort ones are lost.
        for channel, add in self._camera.listeners(self._add_frame).items():
            self.listen(channel, add, depth=2, wake=True)
        for name, arm in self.arms.items():
            self.listen_to_arm(arm, partial(self._perceiver.arms.add, name), depth=200)
        self.listen(topics.TASK_STATUS, self._follow_task)
        self.poll(_POLLING_PERIOD, self._perceive)

    def problem(self) -> str | None:
        if self.now() - self._frame_time > _SILENCE_SECONDS:
            wanted = [self._camera.colour.topic, self._camera.depth.topic, self._camera.info.topic]
            names = ", ".join(map(self.resolve_topic_name, wanted))
            return f"waiting for images with equal stamps, and camera info: {names}"
        if self.now() - self._scene_time > _SILENCE_SECONDS:
            arms = (
                self.resolve_topic_name(arm.namespace) for arm in self.setup.robot.arms.values()
            )
            return f"waiting for measured_cp and jaw/measured_js of {' and '.join(arms)}"
        return self._moved

    def figures(self) -> dict[str, str]:
        return {"Milliseconds for the last frame": f"{self._milliseconds:.1f}"}

    def _follow_task(self, status: TaskStatus) -> None:
        self._captions = status.captions()

    def _add_frame(self, frame: CameraFrame) -> None:
        self._frames.append(frame)
        self._frame_time = frame.time
        self._perceive()

    def _perceive(self) -> None:
        """Take the newest frame for which the arms' states have come, and drop older ones."""
        self.take_messages()
        frame = None
        while self._frames and self._perceiver.arms.has_reached(self._frames[0].time):
            frame = self._frames.popleft()
        began = time.perf_counter()
        try:
            perceived = self._perceiver.observe(frame) if frame else None
        except InputError as error:
            self.reject(self._camera.depth, error)
            return
        if frame and perceived:
            self._milliseconds = 1000 * (time.perf_counter() - began)
            self._scene_time = frame.time
            self.send(topics.SCENE, replace(perceived[0], problem=self._moved or ""))
            self.send(topics.FLUENTS, perceived[1])
            self._show(frame, perceived[0])
            # Last, so that it never delays the fluents.
            self._moved = self._drift.check(frame)

    def _show(self, frame: CameraFrame, scene: Scene) -> None:
        board, camera = self.setup.board, self._perceiver.board_from_camera
        if self.is_heard(_OVERLAY):
            image = draw_overlay(frame, scene, board, camera, self._captions)
            self.send(_OVERLAY, (frame.time, image))
        if self._markers.get_subscription_count():
            self._markers.publish(scene_markers(build, scene, board))
