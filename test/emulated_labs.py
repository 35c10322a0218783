"""An emulated dVRK or AMBF with an operator at its services, and ways to stop it mid-transfer."""

import signal
import sys
from dataclasses import dataclass
from datetime import datetime

from episodes import last_unbraked

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.arms import arm_topics
from surgical_autonomy.ros.simulator import TROUBLE
from surgical_autonomy.sim.emulation import displaced
from surgical_autonomy.task.calibration import Calibration
from surgical_autonomy.task.values import ActionState
from surgical_autonomy.workflows.setup import Setup

CAUSES = {
    "kill perception": "perception",
    "kill task_planner": "planner",
    "kill arm_controller": "arm controller",
    "cut camera": "perception",
    "cut psm1": "no fresh state from psm1",
    "fault psm2": "psm2 has a fault",
}
"""Each mishap, with words that the reported cause must have."""
PHASES = [
    "move(psm1,ring,green)",
    "grasp(psm1,ring,green)",
    "extract(psm1,ring,green)",
    "move(psm1,center)",
    "move(psm2,ring,green)",
    "grasp(psm2,ring,green)",
    "release(psm1)",
    "move(psm2,peg,green)",
    "release(psm2)",
]


def true_calibration(folder, robot, seed=0):
    """What a perfect `calibrate` would write, for tests that are about something else."""
    setup = Setup.load(robot=robot, emulate=True)
    truth, board = displaced(setup.robot, seed), setup.board
    arms = {
        name: {
            "namespace": arm.namespace,
            "base": arm.base,
            "frame": arm.frame,
            "frame_id": "configured" if arm.frame else f"{arm.namespace.rsplit('/')[-1]}_base",
        }
        for name, arm in truth.arms.items()
    }
    pegs = {name: peg.at for name, peg in board.pegs.items()}
    calibration = Calibration(
        made=datetime.now(),
        camera=truth.camera.pose,
        board={
            "pegs": pegs,
            "peg_height": board.peg_size.height,
            "residual": 0,
            "colour": board.colour,
        },
        arms=arms,
        ring_colours={},
    )
    (path := folder / f"{robot}_{seed}.yaml").write_text(calibration.text())
    return path


@dataclass
class Stop:
    action: str
    braking_after: float
    """From the last word of whatever was lost, in seconds of ROS time."""
    still_after: float
    cause: str
    ring_kept: bool


class Operator:
    def __init__(self, graph, robot):
        self.graph = graph
        self.arms = arm_topics(Setup.load(robot=robot, emulate=True).robot)
        self.statuses, self.fluents = graph.follow(topics.TASK_STATUS), graph.follow(topics.FLUENTS)
        self.actions = graph.follow(topics.ACTION_STATUS)
        self.controller = graph.follow(topics.CONTROLLER_STATUS)
        self.clock = graph.follow(topics.CLOCK, lossy=True)
        self.measured = {n: graph.follow(a.measured.pose, lossy=True) for n, a in self.arms.items()}
        self.poses = {name: graph.follow(arm.servo.pose) for name, arm in self.arms.items()}
        self.jaws = {name: graph.follow(arm.servo.jaw) for name, arm in self.arms.items()}
        self._waited_until = 0
        graph.start()
        self.trouble = graph.sender(TROUBLE)

    def until_said(self, words):
        self.graph.until(lambda: self.statuses and words in self.statuses[-1].reason)

    def wait(self, seconds):
        self.graph.until(lambda: self.clock)
        end = self.clock[-1] + seconds
        self.graph.until(lambda: self.clock[-1] >= end)

    def insist(self, service):
        while not self.graph.call(service).success:
            assert self.clock[-1:] < [600], self.graph.log
            self.wait(0.2)

    def until_refused(self, service, words):
        """For as long as `service` is refused at all, the reason may still be another."""
        while True:
            answer = self.graph.call(service)
            assert not answer.success, self.graph.log
            if words in answer.message:
                return
            assert self.clock[-1:] < [600], answer.message
            self.wait(0.2)

    def until_done(self, job):
        self.graph.until(lambda: self.statuses[-1].reason.startswith(f"the {job} "))
        assert self.statuses[-1].reason.startswith(f"the {job} is done"), self.statuses[-1]

    def until_begun(self, action):
        """Returns False if the action has ended since the last one that was waited for."""
        since = self._waited_until

        def states():
            return [each.state for each in self.actions[since:] if str(each.action) == action]

        self.graph.until(lambda: ActionState.SUCCEEDED in states() or states()[-1:] == ["running"])
        self._waited_until = max(i for i, at in enumerate(self.actions) if str(at.action) == action)
        return ActionState.SUCCEEDED not in states()

    def commands(self):
        return sum(map(len, self.poses.values()))

    def holders(self):
        return {each.args[0] for each in self.fluents[-1].fluents if each.name == "in_hand"}

    def stop_by(self, mishap, action):
        """Cause a mishap now, mend it, and see that the arms wait for `start`."""
        verb, target = mishap.split()
        began, holders, reports = self.clock[-1], self.holders(), len(self.actions)
        if verb == "kill":
            self.graph.processes[target].send_signal(signal.SIGKILL)
        else:
            self.trouble(mishap)
        stamps = {
            "task_planner": lambda: [each.time for each in self.statuses],
            "arm_controller": lambda: [each.time for each in self.controller],
            **{arm: lambda arm=arm: [t for t, _ in self.measured[arm] if t] for arm in self.arms},
        }.get(target, lambda: [each.time for each in self.fluents])
        self.graph.until(lambda: self.clock[-1] > stamps()[-1] + 0.9)
        lost_at, sent = stamps()[-1], self.commands()
        causes = [each.reason for each in self.actions[reports:]]
        causes += [each.reason for each in self.statuses if each.time > began]
        self.trouble("none")
        if verb == "fault":
            self.insist("home")
        mended = self.clock[-1]

        def is_back():
            self.graph.poll()
            planner = self.statuses[-1]
            waits = [self.controller[-1].waiting_for, planner.reason * (planner.state == "waiting")]
            deaf = any(reason.startswith("no ") for reason in waits)
            return not deaf and min(stamps()[-1], self.fluents[-1].time) > mended + 1.2

        self.graph.until(lambda: is_back() or self.clock[-1] > mended + 30)
        if verb == "kill" and not is_back():
            # A kill can leave a port in Fast DDS's shared memory locked, and the new node deaf.
            print(f"{target} missed an input, and is started once more", file=sys.stderr)
            self.graph.processes[target].send_signal(signal.SIGINT)
        self.graph.until(is_back)
        assert self.commands() == sent and self.statuses[-1].state != "running"
        braking, still = zip(*(self._stream_end(arm, began) for arm in self.arms), strict=True)
        # A release that had begun may have let go, but only of a ring that is safe.
        free = {action[8:12]} if action.startswith("release") else set()
        return Stop(
            action,
            max(*braking, lost_at) - lost_at,
            max(*still, lost_at) - lost_at,
            next((cause for cause in causes if CAUSES[mishap] in cause), ""),
            holders - free <= self.holders(),
        )

    def _stream_end(self, arm, since):
        """When the commanded motion last failed to slow down, and when it ended."""
        stream = [(time, pose) for time, pose in self.poses[arm] if time > since - 0.1]
        if len(stream) < 3:
            return 0.0, 0.0
        (times, poses), jaws = zip(*stream, strict=True), dict(self.jaws[arm])
        return times[last_unbraked(poses, [jaws.get(time, [0])[0] for time in times])], times[-1]
