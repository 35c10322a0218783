"""The `simulator` node. With `emulate`, it plays a dVRK or AMBF, and their troubles on request."""

from dataclasses import replace

from surgical_autonomy.messages.arms import arm_topics
from surgical_autonomy.messages.channel import data_channel
from surgical_autonomy.messages.lens import distorted
from surgical_autonomy.ros.arm_servers import AmbfServer, ArmServer, DvrkServer
from surgical_autonomy.ros.simulated import Plant, SimulatedNode
from surgical_autonomy.sim.emulation import REALSENSE_DISTORTION, emulated_truth
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.robot import PRIVATE
from surgical_autonomy.task.values import ArmState, CameraFrame
from surgical_autonomy.workflows.setup import Setup

TROUBLE = replace(data_channel(PRIVATE + "trouble", "String"), latched=False)
_TROUBLES = (
    *(f"{trouble} {arm}" for trouble in ("cut", "fault", "teleoperate") for arm in ARMS),
    "cut camera",
    "enable teleoperation",
    "release 2.3",
)
_ENDLESS_PERIOD = 0.25
"""Shorter than the planner needs to confirm a success."""


class SimulatorNode(SimulatedNode):
    def __init__(self) -> None:
        self._troubles: set[str] = set()
        self._clutched: dict[str, ArmState] = {}
        super().__init__("simulator")
        topics = self.setup.robot.protocol.teleoperation_topics
        self._teleoperation = [data_channel(topic, "Bool") for topic in topics]
        self.advertise(*self._teleoperation)
        self.listen(TROUBLE, self._cause, depth=10)
        if self.options["endless"] == "true":
            self.create_timer(_ENDLESS_PERIOD, self._undo_one_ring)

    def make_plant(self) -> Plant:
        setup = self.setup
        if setup.robot.emulated:
            # The lab is as it is, whatever a calibration says about it.
            board = self.file_option("board")
            lab = Setup.load(board=board, robot=self.options["robot"], emulate=True)
            setup = replace(
                setup, board=lab.board, robot=emulated_truth(lab.robot, self.scenario.seed)
            )
            self.arms = arm_topics(setup.robot)
        self._embedded = Simulation(
            setup.board, setup.robot, setup.settings.simulator, self.scenario
        )
        return self._embedded

    def make_server(self, arm: str) -> ArmServer:
        protocol = self.setup.robot.protocol
        if protocol.operating_state:
            return DvrkServer(self, self._embedded.world, arm)
        return (ArmServer if protocol.jaw_feedback else AmbfServer)(self, self._embedded.world, arm)

    def publish_arm(self, arm: str, stamp: float) -> None:
        server = self.servers[arm]
        if isinstance(server, DvrkServer) and f"teleoperate {arm}" in self._troubles:
            # Like a dVRK's teleoperation, it goes on from where it began, not from our commands.
            server.wave(self._clutched.setdefault(arm, self._embedded.world.setpoint(arm)))
        else:
            self._clutched.pop(arm, None)
        if f"cut {arm}" not in self._troubles:
            server.publish(stamp)

    def publish_frame(self, frame: CameraFrame) -> None:
        if "cut camera" not in self._troubles:
            real_lens = not self.setup.robot.simulated
            super().publish_frame(distorted(frame, REALSENSE_DISTORTION) if real_lens else frame)

    def _cause(self, trouble: str) -> None:
        if trouble not in (*_TROUBLES, "none"):
            raise InputError(f"expected none, or one of: {', '.join(_TROUBLES)}")
        self._troubles = set() if trouble == "none" else self._troubles | {trouble}
        print(f"Trouble at {self._embedded.world.time:.2f} s: {trouble}", flush=True)
        for channel in self._teleoperation:
            self.send(channel, "enable teleoperation" in self._troubles)
        for arm, server in self.servers.items():
            if isinstance(server, DvrkServer):
                server.release = "2.3" if "release 2.3" in self._troubles else "2.4"
                if trouble == f"fault {arm}":
                    server.arm.state = "FAULT"
                elif trouble == "none" and server.arm.state == "FAULT":
                    server.arm.command("disable")

    def _undo_one_ring(self) -> None:
        """Keeps a soak test going, as a person would who moves placed rings back."""
        simulation = self._embedded
        pegs, board = simulation.scorer.score().final, simulation.world.board
        placed = [r for r, peg in pegs.items() if r == peg and not simulation.scorer.holders(r)]
        free = [peg for peg in board.pegs if peg not in (*board.rings, *pegs.values())]
        if len(placed) >= max(len(pegs) - 1, 1) and free:
            turn = round(simulation.world.time)
            simulation.put_ring(placed[turn % len(placed)], free[turn % len(free)])
