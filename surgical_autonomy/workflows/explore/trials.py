"""One trial: set the simulator up, let the robot try the action, and see what comes of it."""

import random
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from surgical_autonomy.control.controller import Controller
from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.sim.simulation import SETTLING_SECONDS, Simulation
from surgical_autonomy.sim.staging import Arrangement, Witness, arrange
from surgical_autonomy.task.atoms import ARMS, Atom, Fluents
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import (
    ActionRequest,
    ActionState,
    ActionStatus,
    TaskState,
    TaskStatus,
)
from surgical_autonomy.workflows.explore.arrangements import Arranger
from surgical_autonomy.workflows.explore.errands import Attempt
from surgical_autonomy.workflows.setup import Setup

_STAGINGS = 4
_LOOKING_SECONDS = 0.8
_GRIPPER_FLUENTS = ("closed_gripper", "in_hand")


class Trial(NamedTuple):
    """The state is what perception reported. `failure` is None if the action worked."""

    attempt: Attempt
    failure: str | None


def refuse_hardware(robot: Robot) -> None:
    if not robot.simulated:
        raise InputError(
            "explore drops and drags rings on purpose, so it runs in simulation only, "
            "and this profile is a real robot's; use --robot sim"
        )


class Laboratory:
    """Runs trials in a simulator of its own, which no arm outside this process can hear."""

    def __init__(self, setup: Setup, domain: Transitions, seed: int) -> None:
        refuse_hardware(setup.robot)
        self._setup, self._domain = setup, domain
        self._chance = random.Random(f"trials {seed}")
        self._arranger = Arranger(setup.board, setup.robot, self._chance)

    def __call__(self, wanted: Attempt) -> Trial | None:
        """None if the state could not be set up so that the robot perceives it."""
        for _ in range(_STAGINGS):
            if found := self._arranger.hardest(wanted):
                attempt, arrangement = found
                with closing(_Rig(self._setup, arrangement, self._chance.randrange(2**32))) as rig:
                    if rig.stage(attempt.state):
                        after = self._domain.after(attempt.state, (attempt.action,))
                        assert after is not None
                        return Trial(attempt, rig.failure_of(attempt.action, after))
        return None


class _Rig:
    """The robot's own perception and controller, with no planner to hold them back."""

    def __init__(self, setup: Setup, arrangement: Arrangement, seed: int) -> None:
        board, robot, settings = setup.board, setup.robot, setup.settings
        self._arrangement, self._patience = arrangement, settings.task_planner
        self._perceiver = Perceiver(board, robot, settings.perception)
        self._controller = Controller(board, robot, setup.controller_settings, refuse_drag=False)
        scenario = Scenario("trial", arrangement.layout, seed, "nominal")
        self._simulation = Simulation(board, robot, settings.simulator, scenario)
        self._world = self._simulation.world
        self._seen: Fluents = frozenset()
        self._ended: ActionStatus | None = None

    def close(self) -> None:
        self._simulation.close()

    def stage(self, state: Fluents) -> bool:
        """The robot first looks at the board with its arms parked, as in any run."""
        any(self._seen for _ in self._ticks(_LOOKING_SECONDS))
        arrange(self._world, self._arrangement)
        return any(fresh and self._seen == state for fresh in self._ticks(_LOOKING_SECONDS))

    def failure_of(self, action: Atom, expected: Fluents) -> str | None:
        witness, before = Witness(self._world, self._simulation.scorer), self._seen
        self._controller.request(ActionRequest(self._world.time, 1, action))
        for _ in self._ticks(self._patience.action_timeout):
            if harm := witness.harm():
                return harm
            if self._ended:
                break
        if self._ended is None:
            return "it never ended"
        if self._ended.state is not ActionState.SUCCEEDED:
            return self._ended.reason

        watched = (before ^ expected) | {
            fluent for fluent in self._seen | expected if fluent.name in _GRIPPER_FLUENTS
        }
        for _ in self._ticks(SETTLING_SECONDS + self._patience.effect_timeout):
            if harm := witness.harm():
                return harm
            wrong = watched & (self._seen ^ expected)
            if not wrong and self._world.time > self._ended.time + SETTLING_SECONDS:
                return None
        fluent = min(wrong, key=lambda each: (each.name not in _GRIPPER_FLUENTS, each))
        return f"afterwards {fluent} was {'false' if fluent in expected else 'true'}"

    def _ticks(self, seconds: float) -> Iterator[bool]:
        """Whether each tick brought new fluents."""
        world, controller = self._world, self._controller
        end = world.time + seconds
        while world.time < end:
            frame = self._simulation.tick()
            controller.measured = {arm: world.measured(arm) for arm in ARMS}
            controller.commanded = {arm: world.setpoint(arm) for arm in ARMS}
            for arm, state in controller.measured.items():
                self._perceiver.arms.add(arm, state)
            if perceived := frame and self._perceiver.observe(frame):
                controller.scene, self._seen = perceived[0], perceived[1].fluents
            controller.task = TaskStatus(world.time, TaskState.RUNNING, "a trial")
            control = controller.step(world.time)
            for arm, setpoint in control.setpoints:
                world.servo_cp(arm, setpoint.base_from_tool)
                world.servo_jaw(arm, setpoint.jaw)
            for status in control.statuses:
                self._ended = None if status.state is ActionState.RUNNING else status
            yield bool(perceived)
