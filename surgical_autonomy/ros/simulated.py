"""What the `simulator` and `gazebo` nodes share: CRTK arms, a camera, the clock and the score."""

import math
import time
from dataclasses import replace
from typing import Protocol

from rclpy.executors import SingleThreadedExecutor

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.ros.arm_servers import Arms, ArmServer
from surgical_autonomy.ros.graph import RESPAWN_SECONDS
from surgical_autonomy.ros.node import PartNode
from surgical_autonomy.sim.simulation import SETTLING_SECONDS
from surgical_autonomy.sim.world import TICK
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.values import CameraFrame, Score, TaskState, TaskStatus
from surgical_autonomy.workflows.outcome import Outcome

_MAX_BACKLOG = 0.2
"""A simulator that falls further behind the wall clock lets its own clock run slow."""
_POLLING_PERIOD = 0.0005
_PATIENCE_SECONDS = 3.0
"""A node that is late for this long on the wall clock is dead or busy, and is left behind."""
_DELIVERY_SECONDS = 0.3


class Judge(Protocol):
    def score(self) -> Score: ...


class Plant(Protocol):
    @property
    def world(self) -> Arms: ...
    @property
    def scorer(self) -> Judge: ...
    def tick(self) -> CameraFrame | None:
        """Advance by one `TICK`, and return a frame if one is due."""

    def close(self) -> None: ...


class SimulatedNode(PartNode):
    """Subclasses make the plant. The node ends when the task does."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        robot, settings = self.setup.robot, self.setup.settings
        if robot.simulator != name:
            raise InputError(f"the {name} node does not play the robot {self.options['robot']}")
        self._simulation = self.make_plant()
        self._world = self._simulation.world
        self._camera = CameraTopics(robot.camera)
        self._status: TaskStatus | None = None
        self._began: tuple[float, float] | None = None
        self._ended_at: float | None = None
        self._outcome: Outcome | None = None
        self._due = time.monotonic()
        self._next_word: dict[str, float] = {}
        self._allowed_lag = {
            # In step with the controller, so that no command is skipped.
            "controller": (math.ceil(1 / settings.arm_controller.rate / TICK) - 0.1) * TICK,
            "planner": settings.arm_controller.heartbeat_timeout - 3 * TICK,
            "perception": 0.18 + 1 / settings.simulator.camera_rate,
        }
        self.advertise(topics.CLOCK, topics.SCORE)
        self.advertise(*self._camera.listeners(self.publish_frame), depth=10)
        self._owns_clock = bool(self.get_parameter("use_sim_time").value)
        # Taken first, so that the commands which came before it are taken with it.
        self.listen(topics.CONTROLLER_STATUS, lambda at: self._expect("controller", at.time))
        self.servers = {arm: self.make_server(arm) for arm in self.arms}
        self.listen(topics.TASK_STATUS, self._follow_task)
        self.listen(topics.FLUENTS, lambda at: self._expect("perception", at.time))

    def make_plant(self) -> Plant:
        raise NotImplementedError

    def make_server(self, arm: str) -> ArmServer:
        return ArmServer(self, self._world, arm)

    def publish_arm(self, arm: str, stamp: float) -> None:
        self.servers[arm].publish(stamp)

    def publish_frame(self, frame: CameraFrame) -> None:
        self._camera.send(self.send, frame)

    def spin_once(self, executor: SingleThreadedExecutor) -> None:
        self._due = max(self._due + TICK, time.monotonic() - _MAX_BACKLOG)
        time.sleep(max(self._due - time.monotonic(), 0))
        self.take_messages()
        self._wait_for_slow_nodes()
        self._tick()
        executor.spin_once(timeout_sec=0)

    def figures(self) -> dict[str, str]:
        if self._began is None:
            return {}
        factor = (self._world.time - self._began[0]) / (time.monotonic() - self._began[1])
        return {"Real-time factor": f"{factor:.3f}"}

    def stop(self) -> None:
        if self._status and self.exit_status is None:
            self._summarise(self._outcome or Outcome(self._simulation.scorer.score(), self._status))
        self._simulation.close()

    def _expect(self, node: str, stamp: float) -> None:
        self._next_word[node] = stamp + self._allowed_lag[node]

    def _wait_for_slow_nodes(self) -> None:
        """Short of CPU, the clock slows instead of leaving a node behind with stale inputs."""
        # An emulation must not wait until a dead node is back, since a real robot would not.
        patience = RESPAWN_SECONDS if self.setup.robot.emulated else _PATIENCE_SECONDS
        give_up = time.monotonic() + patience
        reminder = time.monotonic() + 5 * TICK
        while late := [node for node, due in self._next_word.items() if self._world.time >= due]:
            if time.monotonic() > give_up:
                del self._next_word[late[0]]
            else:
                time.sleep(_POLLING_PERIOD)
                self.take_messages()
                if time.monotonic() > reminder:
                    # The clock is best effort, and a node that missed a tick waits for it.
                    self.send(topics.CLOCK, self._world.time)
                    reminder += 5 * TICK

    def _follow_task(self, status: TaskStatus) -> None:
        self._expect("planner", status.time)
        if self._ended_at is not None:
            return
        self._status = status
        if status.state is TaskState.RUNNING and self._began is None:
            self._began = (self._world.time, time.monotonic())
        # An emulated robot stays on after a stop, so that the operator can park it.
        attended = self.setup.robot.emulated and self.options["autostart"] == "false"
        if status.state is TaskState.SUCCEEDED or (status.state.ended and not attended):
            self._ended_at = self._world.time

    def _tick(self) -> None:
        frame = self._simulation.tick()
        now = self._world.time
        epoch = 0.0 if self._owns_clock else self.now() - now
        for arm in self.arms:
            self.publish_arm(arm, epoch + now)
        if self._owns_clock:
            self.send(topics.CLOCK, now)
        if frame:
            self.publish_frame(replace(frame, time=epoch + frame.time))
        if self._status and self._ended_at and now >= self._ended_at + SETTLING_SECONDS:
            if self._outcome is None:
                self._outcome = Outcome(self._simulation.scorer.score(), self._status)
                self.send(topics.SCORE, self._outcome.score)
            elif now >= self._outcome.score.time + _DELIVERY_SECONDS:
                self._summarise(self._outcome)

    def _summarise(self, outcome: Outcome) -> None:
        figures = (f"{name} {value}." for name, value in self.figures().items())
        print(outcome.summary(), *figures, flush=True)
        self.exit_status = 0 if outcome.success else 1
