"""The `gazebo` node: runs a Gazebo server, and bridges it to CRTK, the camera and the clock."""

import sys

from rclpy.executors import SingleThreadedExecutor

from surgical_autonomy.ros.simulated import Plant, SimulatedNode
from surgical_autonomy.sim.gazebo.process import GazeboError
from surgical_autonomy.sim.gazebo.simulation import GazeboSimulation


class GazeboNode(SimulatedNode):
    def __init__(self) -> None:
        super().__init__("gazebo")

    def make_plant(self) -> Plant:
        setup = self.setup
        plant = GazeboSimulation(setup.board, setup.robot, setup.settings.simulator, self.scenario)
        self.get_logger().info(f"Gazebo runs with GZ_PARTITION={plant.world.server.partition}")
        return plant

    def spin_once(self, executor: SingleThreadedExecutor) -> None:
        try:
            super().spin_once(executor)
        except GazeboError as error:
            print(f"gazebo: error: {error}", file=sys.stderr)
            self.exit_status = 1
