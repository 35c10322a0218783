"""The controller in a simulated episode, with a test in the planner's place."""

from episodes import episode_of

from surgical_autonomy.control.controller import Controller
from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.task.values import ActionRequest, TaskState, TaskStatus

PICK = ["move(psm1,ring,green)", "grasp(psm1,ring,green)", "extract(psm1,ring,green)"]
SHARE = [*PICK, "move(psm1,center)", "move(psm2,ring,green)", "grasp(psm2,ring,green)"]


class Bench:
    def __init__(self, setup, layout, conditions="nominal", **options):
        self.episode = episode_of(setup, layout, conditions=conditions)
        self.close, self.withdrawn = self.episode.close, 0
        self.controller = Controller(setup.board, setup.robot, setup.controller_settings, **options)
        self.alter = lambda scene: scene
        self.world, self.scorer = self.episode.simulation.world, self.episode.simulation.scorer
        self.cut, self.state = set(), TaskState.RUNNING
        self.sent = {arm: [] for arm in ARMS}
        self.ended = []

    def tick(self):
        world, controller = self.world, self.controller
        frame = self.episode.simulation.tick()
        for arm in ARMS:
            self.episode.perceiver.arms.add(arm, world.measured(arm))
            if arm not in self.cut:
                controller.measured[arm] = world.measured(arm)
                controller.commanded[arm] = world.setpoint(arm)
        if frame and "scene" not in self.cut:
            controller.scene = self.alter(self.episode.perceiver.observe(frame)[0])
        if "planner" not in self.cut:
            controller.task = TaskStatus(world.time, self.state, "", withdrawn=self.withdrawn)
        output = controller.step(world.time)
        for arm, setpoint in output.setpoints:
            self.sent[arm].append(setpoint)
            if "motors" not in self.cut:
                world.servo_cp(arm, setpoint.base_from_tool)
                world.servo_jaw(arm, setpoint.jaw)
        self.ended += [status for status in output.statuses if status.state != "running"]

    def wait(self, seconds):
        for _ in range(round(100 * seconds)):
            self.tick()

    def request(self, action, number=1, after=()):
        self.controller.request(ActionRequest(self.world.time, number, Atom.parse(action), after))

    def chain(self, *actions):
        """Send all at once, each to follow the one before."""
        for number, action in enumerate(actions, 1):
            self.request(action, number, (number - 1,) if number > 1 else ())

    def endings(self, count):
        """Run until that many actions have ended, and give their states by id."""
        while len(self.ended) < count:
            self.tick()
            assert self.world.time < 60
        return [status.state.value for status in sorted(self.ended, key=lambda each: each.id)]

    def do(self, *actions):
        """Run actions in turn, and return the last one's status."""
        for action in actions:
            assert all(status.state == "succeeded" for status in self.ended), self.ended[-1]
            count = len(self.ended)
            self.request(action)
            while len(self.ended) == count:
                self.tick()
                assert self.world.time < 60
        return self.ended[-1]
