"""A simulated arm's topics: plain CRTK, or with the quirks of AMBF or of a dVRK."""

import math
from dataclasses import replace
from typing import Any, Protocol

from surgical_autonomy.messages.arms import joint_channel, pose_channel
from surgical_autonomy.messages.channel import Channel, data_channel
from surgical_autonomy.ros.node import PartNode
from surgical_autonomy.sim.dvrk import DvrkArm
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.geometry import UP, Pose
from surgical_autonomy.task.robot import JOINTS
from surgical_autonomy.task.values import ArmState, OperatingState

_AMBF_GRASPS_BELOW = 0.1
_SQUEEZE = -0.349
_WAVE_HEIGHT = 0.0016


class Arms(Protocol):
    @property
    def time(self) -> float: ...
    def measured(self, arm: str) -> ArmState: ...
    def setpoint(self, arm: str) -> ArmState: ...
    def joints(self, arm: str) -> list[float]: ...
    def servo_cp(self, arm: str, base_from_tool: Pose) -> None: ...
    def servo_jaw(self, arm: str, opening: float) -> None: ...


class ArmServer:
    def __init__(self, node: PartNode, world: Arms, name: str) -> None:
        self._node, self._world, self._name = node, world, name
        self._topics = node.arms[name]
        self.advertise()
        node.listen(self._topics.servo.pose, lambda goal: self.servo_cp(goal[1]))
        node.listen(self._topics.servo.jaw, lambda goal: self.servo_jaw(goal[1][0]))

    def advertise(self) -> None:
        self._node.advertise(*self._topics.measured, *self._topics.setpoint, self._topics.joints)

    def servo_cp(self, base_from_tool: Pose) -> None:
        self._world.servo_cp(self._name, base_from_tool)

    def servo_jaw(self, opening: float) -> None:
        self._world.servo_jaw(self._name, opening)

    def publish(self, stamp: float) -> None:
        send, topics, world = self._node.send, self._topics, self._world
        topics.measured.send(send, replace(world.measured(self._name), time=stamp))
        topics.setpoint.send(send, replace(world.setpoint(self._name), time=stamp))
        self._publish_joints(stamp)

    def _publish_joints(self, stamp: float) -> None:
        if self._node.is_heard(self._topics.joints):
            self._node.send(self._topics.joints, (stamp, self._world.joints(self._name)))


class AmbfServer(ArmServer):
    """Reports neither setpoints nor the jaw. Its streams are best effort, the harder case."""

    def advertise(self) -> None:
        self._node.advertise(self._topics.measured.pose, self._topics.joints, depth=1, lossy=True)
        self.servo_jaw(self._topics.protocol.initial_jaw)

    def servo_jaw(self, opening: float) -> None:
        """A firm squeeze stands for AMBF's grasp by constraint."""
        super().servo_jaw(_SQUEEZE if opening < _AMBF_GRASPS_BELOW else opening)

    def publish(self, stamp: float) -> None:
        pose = self._world.measured(self._name).base_from_tool
        self._node.send(self._topics.measured.pose, (stamp, pose))
        self._publish_joints(stamp)


class DvrkServer(ArmServer):
    def __init__(self, node: PartNode, world: World, name: str) -> None:
        self.arm = arm = DvrkArm(world, name)
        self.release = "2.4"
        super().__init__(node, world, name)
        profile, topics = world.robot.arms[name], self._topics
        under = f"{profile.namespace}/"
        self._setpoint_js = joint_channel(under + "setpoint_js", JOINTS)
        self._goal_reached = data_channel(under + "goal_reached", "Bool")
        self._announced: OperatingState | None = None
        self._answer_due = False
        node.advertise(topics.operating_state, topics.tool_type, self._goal_reached)
        node.advertise(topics.local, self._setpoint_js)
        node.send(topics.tool_type, world.robot.tool_of(name).type or "")
        node.listen(topics.state_command, lambda at: self._command(at[1]))
        node.listen(
            pose_channel(under + "move_cp", "", profile.frame), lambda at: arm.move_cp(at[1])
        )
        node.listen(joint_channel(under + "move_jp", JOINTS), lambda at: arm.move_jp(at[1]))
        node.listen(joint_channel(under + "servo_jp", JOINTS), lambda at: arm.servo_jp(at[1]))
        node.listen(
            joint_channel(under + "jaw/move_jp", ["jaw"]), lambda at: arm.move_jaw(at[1][0])
        )
        hold = Channel[Any](under + "hold", "std_msgs/msg/Empty", lambda *_: {}, lambda _: None)
        node.listen(hold, lambda _: arm.hold())

    def servo_cp(self, base_from_tool: Pose) -> None:
        self.arm.servo_cp(base_from_tool)

    def servo_jaw(self, opening: float) -> None:
        self.arm.clips_grip = self.release != "2.4"
        self.arm.servo_jaw(opening)

    def publish(self, stamp: float) -> None:
        arm, send = self.arm, self._node.send
        arm.step()
        while arm.goals_reached:
            send(self._goal_reached, arm.goals_reached.pop(0))
        state = OperatingState(stamp, arm.state, arm.is_homed, arm.is_busy)
        if self._answer_due or not self._announced or state[1:] != self._announced[1:]:
            send(self._topics.operating_state, state)
            self._announced, self._answer_due = state, False
        valid = arm.is_homed and arm.state in ("ENABLED", "PAUSED")
        # Release 2.4 marks an invalid sample with a zero stamp. Earlier ones leave it out.
        if valid or self.release == "2.4":
            stamp = stamp if valid else 0.0
            super().publish(stamp)
            send(self._topics.local, (stamp, self._world.measured(self._name).base_from_tool))
            if self._node.is_heard(self._setpoint_js):
                send(self._setpoint_js, (stamp, arm.setpoint_joints()[:-1].tolist()))

    def wave(self, clutched: ArmState) -> None:
        """One tick of an operator's hand at the master, which passes through no topic."""
        pose = clutched.base_from_tool
        rise = _WAVE_HEIGHT * math.sin(math.tau * (self._world.time - clutched.time))
        self.arm.servo_cp(Pose(pose.position + rise * UP, pose.rotation))

    def _command(self, word: str) -> None:
        self.arm.command(word)
        self._answer_due = True
