"""A simulated person solves a scene, recorded as `mode:=observe` records teleoperation."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from surgical_autonomy.messages import topics
from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.planning.rules import reference_rules
from surgical_autonomy.sim.demonstrator import Demonstrator, Performed
from surgical_autonomy.sim.simulation import SETTLING_SECONDS, Simulation
from surgical_autonomy.task.layout import Scenario, start_observation
from surgical_autonomy.task.names import SIMULATED_NAMESPACE
from surgical_autonomy.task.values import CameraFrame, Score
from surgical_autonomy.workflows.recording import FLUSH_SECONDS, Recording, describe_run
from surgical_autonomy.workflows.setup import Setup


class Demonstration:
    """Deterministic for a set-up and a scenario. Close it to free the renderer."""

    def __init__(self, setup: Setup, scenario: Scenario) -> None:
        # The written axioms stand for what a person knows about the task.
        planner = Planner(setup.board, reference_rules(), setup.settings.task_planner.plan_timeout)
        self.plan = planner.plan(start_observation(setup.board, scenario.layout), sequential=True)
        self.simulation = Simulation(setup.board, setup.robot, setup.settings.simulator, scenario)
        self.person = Demonstrator(
            self.simulation.world, self.simulation.scorer, self.plan.actions, scenario.seed
        )

    def close(self) -> None:
        self.simulation.close()

    def ticks(self) -> Iterator[CameraFrame | None]:
        end = math.inf
        while self.simulation.world.time < end:
            self.person.step()
            yield self.simulation.tick()
            if self.person.finished:
                end = min(end, self.simulation.world.time + 2 * SETTLING_SECONDS)


def record_demonstration(
    setup: Setup,
    scenario: Scenario,
    folder: Path,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Score, list[Performed]]:
    """The scorer's verdict, and the true actions. The bag holds nothing about the actions."""
    with closing(Demonstration(setup, scenario)) as demonstration:
        world, person = demonstration.simulation.world, demonstration.person
        recording = Recording(folder, setup, f"/{SIMULATED_NAMESPACE}")
        with closing(recording.bag):
            entries = describe_run(setup, scenario, "observe")
            recording.begin(0.0, entries | {"demonstrator": "simulated"})
            flushed_at = 0.0
            for frame in demonstration.ticks():
                write = partial(recording.write, world.time)
                for name, arm in recording.arms.items():
                    arm.measured.send(write, world.measured(name))
                if world.time - flushed_at >= FLUSH_SECONDS:
                    flushed_at = world.time
                    recording.bag.flush()
                if frame:
                    recording.camera.send(write, frame)
                    if progress:
                        total = len(demonstration.plan.actions)
                        progress(total - person.actions_left, total)
            score = demonstration.simulation.scorer.score()
            recording.write(score.time, topics.SCORE, score)
        return score, sorted(person.performed, key=lambda each: each.start)
