"""The `simulator` node."""

from surgical_autonomy.ros.simulated import Plant, SimulatedNode
from surgical_autonomy.sim.simulation import Simulation


class SimulatorNode(SimulatedNode):
    def __init__(self) -> None:
        super().__init__("simulator")

    def make_plant(self) -> Plant:
        setup = self.setup
        return Simulation(setup.board, setup.robot, setup.settings.simulator, self.scenario)
