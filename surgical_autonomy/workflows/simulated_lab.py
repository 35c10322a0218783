"""A calibration's sensors and operator in one process, wired straight to the simulator."""

from surgical_autonomy.perception.calibration.readings import ArmReading
from surgical_autonomy.sim.operator import SimulatedOperator
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.values import CameraFrame


class SimulatedLab:
    def __init__(self, simulation: Simulation, unsteadiness: float = 0.0, seed: int = 0) -> None:
        self._simulation, self._world = simulation, simulation.world
        world = self._world
        self.operator = SimulatedOperator(world, lambda *_: world.step(), unsteadiness, seed)

    def frames(self, count: int) -> list[CameraFrame]:
        asked_at, frames = self._world.time, list[CameraFrame]()
        while len(frames) < count:
            if (frame := self._simulation.tick()) and frame.time > asked_at:
                frames.append(frame)
        return frames

    def reading(self, arm: str) -> ArmReading:
        state = self._world.measured(arm)
        return ArmReading(state.base_from_tool, state.jaw)
