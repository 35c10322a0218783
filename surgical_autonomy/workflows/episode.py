"""One episode in one process: the nodes' own objects, wired straight to the simulator."""

from collections.abc import Iterator
from dataclasses import dataclass

from surgical_autonomy.control.controller import Controller, ControlOutput
from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.planning.executive import Executive, ExecutiveOutput
from surgical_autonomy.sim.simulation import SETTLING_SECONDS, Simulation
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.values import (
    ArmState,
    CameraFrame,
    Observation,
    Scene,
    TaskState,
    TaskStatus,
)
from surgical_autonomy.workflows.outcome import Outcome
from surgical_autonomy.workflows.setup import Setup

_MAX_WAITING_SECONDS = 5.0


@dataclass(frozen=True)
class Tick:
    """All that passed between the parts in one tick of the simulator."""

    time: float
    measured: dict[str, ArmState]
    commanded: dict[str, ArmState]
    joints: dict[str, list[float]]
    frame: CameraFrame | None
    perceived: tuple[Scene, Observation] | None
    planning: ExecutiveOutput
    status: TaskStatus
    control: ControlOutput


class Episode:
    """Deterministic for a set-up and a scenario. Close it to free the renderer."""

    def __init__(
        self, setup: Setup, scenario: Scenario, simulation: Simulation | None = None
    ) -> None:
        board, robot, settings = setup.board, setup.robot, setup.settings
        self.perceiver = Perceiver(board, robot, settings.perception)
        self.executive = Executive(setup.planner(), settings.task_planner, autostart=True)
        self.controller = Controller(board, robot, setup.controller_settings)
        self.simulation = simulation or Simulation(board, robot, settings.simulator, scenario)

    def close(self) -> None:
        self.simulation.close()

    def tick(self) -> Tick:
        world, executive, controller = self.simulation.world, self.executive, self.controller
        frame = self.simulation.tick()
        now = world.time
        controller.measured = {arm: world.measured(arm) for arm in ARMS}
        controller.commanded = {arm: world.setpoint(arm) for arm in ARMS}
        for arm, state in controller.measured.items():
            self.perceiver.arms.add(arm, state)
        perceived = self.perceiver.observe(frame) if frame else None
        if perceived:
            controller.scene = perceived[0]
            executive.observe(perceived[1])

        executive.waiting_for = controller.missing_input(now)
        planning = executive.step(now)
        controller.task = status = executive.status(now)
        for request in planning.requests:
            controller.request(request)
        control = controller.step(now)
        for arm, setpoint in control.setpoints:
            world.servo_cp(arm, setpoint.base_from_tool)
            world.servo_jaw(arm, setpoint.jaw)
        for action_status in control.statuses:
            executive.action_ended(action_status)

        joints = {arm: world.joints(arm) for arm in ARMS}
        states = controller.measured, controller.commanded, joints
        return Tick(now, *states, frame, perceived, planning, status, control)

    def ticks(self) -> Iterator[Tick]:
        """Run until the task has ended or paused, since nobody is there to resume it."""
        ended_at = None
        while ended_at is None or self.simulation.world.time < ended_at + SETTLING_SECONDS:
            yield (tick := self.tick())
            starting = tick.status.state is TaskState.WAITING and tick.time < _MAX_WAITING_SECONDS
            if ended_at is None and not starting and tick.status.state is not TaskState.RUNNING:
                ended_at = tick.time

    def outcome(self) -> Outcome:
        score = self.simulation.scorer.score()
        return Outcome(score, self.executive.status(score.time))
