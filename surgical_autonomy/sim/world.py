"""The physics: two position-controlled PSMs, and rings that only contact and friction hold."""

import functools
import math
from importlib import resources

import jinja2
import mujoco
import numpy as np

from surgical_autonomy.sim.flaws import Flaws, Transmission
from surgical_autonomy.sim.meshes import torus
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.board import Board, Point
from surgical_autonomy.task.geometry import Array, Pose, length, unit_circle
from surgical_autonomy.task.layout import Layout, position
from surgical_autonomy.task.robot import JOINTS, Robot
from surgical_autonomy.task.settings import SimulatorSettings
from surgical_autonomy.task.values import ArmState

TICK = 0.01
"""The period of the arms' state streams, as on a dVRK."""

_STEPS_PER_TICK = 5
_CAPSULES_PER_RING = 16
_TOUCHES_ALL, _TOUCHES_NO_TOOL = 9, 8
_WAKING_SPEED = 0.005
_HAND_RANGE = 0.4
"""The share of the way from the camera to the board at which a hand blocks the view."""


class World:
    """Takes commands and reports states as a dVRK does.

    `ring_pose`, `tool_pose`, `peg_tops` and `world_from_board` are the truth, which is not for the
    robot. They are in the world frame, where the robot's profile takes the board to be.
    """

    def __init__(
        self,
        board: Board,
        robot: Robot,
        layout: Layout,
        settings: SimulatorSettings,
        flaws: Flaws | None = None,
    ) -> None:
        flaws = flaws or Flaws()
        self.board, self.robot = board, robot
        self.world_from_board = flaws.world_from_board
        self.world_from_camera = robot.camera.board_from_camera @ flaws.camera_error
        self.peg_tops = {
            name: self.world_from_board.apply(np.array([*peg.at, board.peg_size.height]))
            for name, peg in board.pegs.items()
        }
        self.model = mujoco.MjModel.from_xml_string(
            _describe(board, robot, layout, settings, flaws)
        )
        self.data = mujoco.MjData(self.model)
        self.rings = {ring: self.model.body(f"{ring} ring").id for ring in layout}
        self._ticks = 0
        self._limits = {
            arm: np.array(list(robot.tool_of(arm).joint_limits.values())).T for arm in robot.arms
        }
        self._joints: dict[str, Array] = {}
        self._targets: dict[str, Array] = {}
        self._motors: dict[str, Array] = {}
        self._cables = {arm: flaws.transmissions.get(arm, Transmission()) for arm in robot.arms}
        count = len(JOINTS) + 2
        for index, (name, arm) in enumerate(robot.arms.items()):
            first = self.model.joint(f"{name} yaw").qposadr[0]
            self._joints[name] = self.data.qpos[first : first + count]
            self._targets[name] = self.data.ctrl[index * count : (index + 1) * count]
            self._motors[name] = np.zeros(len(JOINTS))
            self.servo_cp(name, arm.base_from_board @ robot.parked(name))
            self.servo_jaw(name, robot.tool.jaw_open)
            self._joints[name][:] = self._targets[name]
        mujoco.mj_forward(self.model, self.data)

    @property
    def time(self) -> float:
        return self._ticks / round(1 / TICK)

    def step(self) -> None:
        mujoco.mj_step(self.model, self.data, _STEPS_PER_TICK)
        # Stepping leaves the bodies' poses one step behind the joints, and the camera draws those.
        mujoco.mj_kinematics(self.model, self.data)
        self._ticks += 1

    def servo_cp(self, arm: str, base_from_tool: Pose) -> None:
        """Like a dVRK, this neither smooths the goal nor complains of one past a joint limit."""
        joints = kinematics.inverse(self.robot.tool_of(arm), base_from_tool)
        roll = JOINTS.index("roll")
        present = self._motors[arm][roll]
        joints[roll] = present + math.remainder(joints[roll] - present, math.tau)
        lowest, highest = self._limits[arm]
        motors = np.minimum(np.maximum(joints, lowest), highest)
        self._cables[arm].turn_motors(motors - self._motors[arm])
        self._motors[arm] = motors
        self._targets[arm][:-2] = motors + self._cables[arm].error

    def servo_jaw(self, arm: str, opening: float) -> None:
        lowest, highest = self.robot.tool_of(arm).jaw_limits
        self._targets[arm][-2:] = min(max(opening, lowest), highest) / 2

    def joints(self, arm: str) -> list[float]:
        return list((self._joints[arm][:-2] - self._cables[arm].error).tolist())

    def measured(self, arm: str) -> ArmState:
        return self._state(arm, self.joints(arm), self._joints[arm][-2:])

    def setpoint(self, arm: str) -> ArmState:
        return self._state(arm, self._motors[arm].tolist(), self._targets[arm][-2:])

    def ring_pose(self, ring: str) -> Pose:
        body = self.rings[ring]
        return Pose(self.data.xpos[body].copy(), self.data.xmat[body].reshape(3, 3).copy())

    def tool_pose(self, arm: str) -> Pose:
        hinge = self.data.body(f"{arm} hinge")
        return Pose(hinge.xpos.copy(), hinge.xmat.reshape(3, 3).copy())

    def put_ring(self, ring: str, place: str | Point) -> None:
        """Lay a ring flat on a peg, or at an x and y of the board."""
        joint = self.data.joint(self.model.body_jntadr[self.rings[ring]])
        point = np.array([*position(self.board, place), self.board.ring_size.section / 2])
        joint.qpos = [*self.world_from_board.apply(point), 1, 0, 0, 0]
        joint.qvel = 0
        mujoco.mj_forward(self.model, self.data)

    def make_ungrippable(self, ring: str, ungrippable: bool) -> None:
        """Let a ring fall through the jaws, which then close on nothing."""
        model = self.model
        capsules = (model.geom_bodyid == self.rings[ring]) & (model.geom_contype > 0)
        mask = _TOUCHES_NO_TOOL if ungrippable else _TOUCHES_ALL
        model.geom_contype[capsules] = model.geom_conaffinity[capsules] = mask
        # A ring that was held still would fall asleep in mid-air.
        self.data.joint(model.body_jntadr[self.rings[ring]]).qvel[2] -= _WAKING_SPEED

    def block_view(self, aside: Array | None) -> None:
        """Hold a hand before the camera, aside by those shares of the board, or take it away."""
        camera = self.world_from_camera.position
        target = None if aside is None else np.append(aside * self.board.size, 0)
        hand = 2 * camera if target is None else camera + _HAND_RANGE * (target - camera)
        self.data.mocap_pos[0] = hand

    def _state(self, arm: str, joints: list[float], jaws: Array) -> ArmState:
        one_jaw, other_jaw = jaws.tolist()
        pose = kinematics.forward(self.robot.tool_of(arm), joints)
        return ArmState(self.time, pose, one_jaw + other_jaw)


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, autoescape=True)
    environment.filters["numbers"] = lambda values: " ".join(map(str, np.ravel(values)))
    environment.filters["wxyz"] = lambda at: " ".join(map(str, np.roll(at.quaternion(), 1)))
    text = resources.files("surgical_autonomy.sim").joinpath("world.xml").read_text()
    return environment.from_string(text)


def _describe(
    board: Board, robot: Robot, layout: Layout, settings: SimulatorSettings, flaws: Flaws
) -> str:
    vertices, faces = torus(board.ring_size)
    return _template().render(
        board=board,
        robot=robot,
        tool=robot.tool,
        settings=settings,
        flaws=flaws,
        camera=robot.camera.board_from_camera @ flaws.camera_error,
        hand_size=_HAND_RANGE * length(np.array(board.size)) * np.array([0.5, 0.35, 0.1]),
        timestep=TICK / _STEPS_PER_TICK,
        field_degrees=math.degrees(settings.vertical_field),
        rings={ring: position(board, place) for ring, place in layout.items()},
        ring_corners=board.ring_size.radius * unit_circle(_CAPSULES_PER_RING),
        ring_vertices=vertices,
        ring_faces=faces,
    )
