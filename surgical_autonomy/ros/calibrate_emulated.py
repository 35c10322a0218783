"""`calibrate --emulate`: a simulated operator guides the emulated arms, over their topics."""

from collections.abc import Callable

from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python

from surgical_autonomy.messages.arms import arm_topics
from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.ros.calibrate import PATIENCE_SECONDS, CalibrateNode
from surgical_autonomy.ros.graph import with_defaults
from surgical_autonomy.sim.emulation import emulated_truth
from surgical_autonomy.sim.flaws import Flaws
from surgical_autonomy.sim.operator import SimulatedOperator
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.values import ArmState

_LEAD = 0.02
"""Setpoints are sent up to this far ahead of their time, since the node polls."""
_SETTLING_SECONDS = 0.1


class EmulatedOperatorNode(CalibrateNode):
    """The operator knows the truth from a twin of the emulator's world, made from its seed."""

    def take_over(self) -> None:
        """Power and home the arms, as an operator would on the dVRK's console."""
        setup, options = self.setup, self._emulator_options()
        assert setup.robot.emulated
        seed = int(options["seed"])
        robot = emulated_truth(setup.robot, seed)
        conditions = setup.settings.simulator.conditions_named(options["conditions"])
        flaws = Flaws.draw(setup.board, robot, conditions, seed)
        self._twin = World(setup.board, robot, {}, setup.settings.simulator, flaws)
        self._operator = SimulatedOperator(self._twin, self._step)
        self._true_arms = arm_topics(robot)
        self._lag = 0.0
        for arm in self._true_arms.values():
            self.advertise(*arm.servo, depth=1)
        if robot.protocol.operating_state:
            for name in self._true_arms:
                self._home(name)

    def clear_board(self) -> None:
        self._operator.clear_board()
        self._settle()

    def touch(self, arm: str, peg: str) -> bool:
        self._operator.touch(arm, peg)
        self._settle()
        return True

    def _step(self, arm: str, setpoint: ArmState) -> None:
        self._twin.step()
        # Short of CPU, the hand slows down. Catching up would cut corners, through the pegs.
        self._lag = max(self._lag, self.now() - self._twin.time - _LEAD)
        due = self._twin.time + self._lag
        self._await("move", lambda: self.now() >= due - _LEAD)
        self._true_arms[arm].servo.send(
            self.send, ArmState(due, setpoint.base_from_tool, setpoint.jaw)
        )

    def _settle(self) -> None:
        end = self.now() + _SETTLING_SECONDS
        self._await("settle", lambda: self.now() >= end)

    def _home(self, name: str) -> None:
        arm = self._true_arms[name]
        states = self.survey[arm.operating_state]
        self.advertise(arm.state_command)
        self._await("answer", lambda: self.discover() and self.is_heard(arm.state_command))
        self._await("answer", lambda: states.messages)
        if not states.values()[-1].is_homed:
            self.send(arm.state_command, (self.now(), "enable"))
            self._await("power up", lambda: states.values()[-1].state == "ENABLED")
            self.send(arm.state_command, (self.now(), "home"))
            self._await("home", lambda: states.values()[-1][2:] == (True, False))

    def _emulator_options(self) -> dict[str, str]:
        names = ["seed", "conditions"]
        client = self.create_client(GetParameters, "simulator/get_parameters")
        if not self.wait(client.service_is_ready, PATIENCE_SECONDS):
            raise PoorFitError(
                f"no emulator runs in {self.get_namespace()} with this shell's ROS_DOMAIN_ID: "
                f"launch with robot:={self.options['robot']} emulate:=true mode:=observe"
            )
        answer = client.call_async(GetParameters.Request(names=names))
        self._await("answer", answer.done)
        values = map(parameter_value_to_python, answer.result().values)
        return with_defaults({name: str(value) for name, value in zip(names, values, strict=False)})

    def _await(self, what: str, done: Callable[[], object]) -> None:
        if not self.wait(done, PATIENCE_SECONDS):
            raise PoorFitError(f"the emulated arms did not {what}")
