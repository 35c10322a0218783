"""Makes the executions in `peg_transfer/` again, in the simulator. Give names to make only some.

The actions follow a script, so no axioms have a say in them. The fluents are what perception saw.
"""

import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surgical_autonomy.planning.executive import Executive
from surgical_autonomy.planning.rules import unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import Atom, other_arm
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.layout import Layout, Scenario
from surgical_autonomy.task.values import Plan
from surgical_autonomy.workflows.axioms.executions import Execution, format_execution
from surgical_autonomy.workflows.axioms.transcript import Transcript
from surgical_autonomy.workflows.episode import Episode
from surgical_autonomy.workflows.setup import Setup

FOLDER = Path(__file__).with_name("peg_transfer")
NUDGE_TICKS = 8
NUDGE_PER_TICK = np.array([-0.001, 0.0, 0.0])
"""Away from psm1, whose jaws then close on nothing."""


@dataclass(frozen=True)
class Script:
    about: str
    layout: Layout
    actions: str
    together: bool = False
    """Whether the arms may work at the same time."""
    missed: str = ""
    """A grasp by psm1 that misses the first time, because the ring is nudged as it begins."""
    recovery: str = ""
    """What follows once the last of `actions` has not had the effect that the domain expects."""


def take(arm, ring):
    return f"move({arm},ring,{ring}) grasp({arm},ring,{ring}) "


def lift(arm, ring):
    return take(arm, ring) + f"extract({arm},ring,{ring}) "


def hand_over(giver, ring):
    return f"move({giver},center) " + take(other_arm(giver), ring) + f"release({giver}) "


def place(arm, peg):
    return f"move({arm},peg,{peg}) release({arm}) "


def transfer(giver, ring):
    return lift(giver, ring) + hand_over(giver, ring) + place(other_arm(giver), ring)


SCRIPTS = {
    "demonstration/standard": Script(
        "Four rings on grey pegs, each handed over, one action at a time.",
        {"red": "grey3", "blue": "grey4", "green": "grey1", "yellow": "grey2"},
        transfer("psm2", "red")
        + transfer("psm1", "green")
        + transfer("psm2", "blue")
        + transfer("psm1", "yellow"),
    ),
    "robot/failed_handover": Script(
        "The blue ring lies on the base. psm1 misses it at the handover, and opens to try again.",
        {"red": "grey1", "blue": (-0.03, -0.035)},
        lift("psm1", "red")
        + place("psm1", "red")
        + take("psm2", "blue")
        + "move(psm2,center) "
        + take("psm1", "blue"),
        missed="grasp(psm1,ring,blue)",
        recovery="release(psm1) " + hand_over("psm2", "blue") + place("psm1", "blue"),
    ),
    "robot/occupied_pegs": Script(
        "The red and blue rings are on each other's pegs, so one is parked on a grey peg.",
        {"red": "blue", "blue": "red"},
        lift("psm1", "red")
        + place("psm1", "grey1")
        + lift("psm1", "blue")
        + place("psm1", "blue")
        + lift("psm1", "red")
        + place("psm1", "red"),
    ),
    "robot/both_arms": Script(
        "Each arm places a ring on its own side, at the same time.",
        {"red": "grey1", "yellow": "grey4"},
        lift("psm1", "red")
        + lift("psm2", "yellow")
        + place("psm1", "red")
        + place("psm2", "yellow"),
        together=True,
    ),
    "added/waiting_at_centre": Script(
        "psm1 goes on working while psm2 holds a ring on its peg, and then at the centre.",
        {"red": "grey1", "blue": "grey4", "green": "grey3"},
        take("psm2", "blue")
        + lift("psm1", "red")
        + "move(psm1,peg,blue) extract(psm2,ring,blue) move(psm2,center) "
        + place("psm1", "red")
        + "move(psm1,peg,blue) "
        + take("psm1", "blue")
        + "release(psm2) move(psm2,ring,green) move(psm2,peg,yellow) "
        + take("psm2", "green")
        + "move(psm1,peg,blue) move(psm1,center) "
        + place("psm1", "blue")
        + "extract(psm2,ring,green) "
        + place("psm2", "green"),
    ),
    "added/shared_on_base": Script(
        "Both arms take hold of a ring on the base, away from the handover point.",
        {"red": (0.0, 0.0)},
        "move(psm1,ring,red) move(psm2,ring,red) grasp(psm2,ring,red) grasp(psm1,ring,red) "
        "release(psm2) extract(psm1,ring,red) move(psm1,center) extract(psm1,ring,red) "
        + place("psm1", "red"),
    ),
    "added/second_thoughts": Script(
        "A handover that each arm breaks off once, while psm1's open jaws are round the ring.",
        {"red": "grey3"},
        lift("psm2", "red")
        + "move(psm2,center) move(psm1,ring,red) extract(psm2,ring,red) move(psm1,peg,blue) "
        + "move(psm1,ring,red) move(psm2,peg,green) "
        + "move(psm2,center) move(psm1,ring,red) move(psm2,center) ",
        recovery="grasp(psm1,ring,red) release(psm2) " + place("psm1", "red"),
    ),
    "added/missed_grasp": Script(
        "psm1 misses a ring on the base, and opens again while psm2 holds another.",
        {"red": (0.042, -0.038), "green": (-0.03, -0.035)},
        take("psm2", "green") + take("psm1", "red"),
        missed="grasp(psm1,ring,red)",
        recovery="release(psm1) "
        + take("psm1", "red")
        + "move(psm1,peg,red) move(psm2,peg,green) release(psm1) release(psm2)",
    ),
}


class ScriptedPlanner:
    """Stands in for the planner: it hands out the script, and knows only the domain."""

    def __init__(self, board, script):
        self._domain = Transitions(board, unrestricted_rules())
        self._parts = [script.actions, script.recovery]

    def plan(self, _observation, **_options):
        return Plan(tuple((Atom.parse(text),) for text in self._parts.pop(0).split()), 0.0)

    def outcome(self, fluents, action):
        return self._domain.after(fluents, (action,))

    def solved(self, observation):
        return self._domain.all_done(observation.fluents, observation.rings)


def nudge(simulation, ring):
    """Pull back the arm that holds the ring, or else slide the ring over the base."""
    world = simulation.world
    if "psm2" in simulation.scorer.holders(ring):
        arm = world.robot.arms["psm2"]
        pose = arm.board_from_base @ world.setpoint("psm2").base_from_tool
        pulled = Pose(pose.position + NUDGE_PER_TICK, pose.rotation)
        world.servo_cp("psm2", arm.base_from_board @ pulled)
    else:
        first = world.model.jnt_qposadr[world.model.body_jntadr[world.rings[ring]]]
        world.data.qpos[first : first + 3] += NUDGE_PER_TICK


def record(setup, name, script):
    transcript, missed, nudges = Transcript(setup.board), script.missed, []
    manner = {"sequential": not script.together, "look_ahead": 0}
    settings = setup.settings.task_planner.model_copy(update=manner)
    with closing(Episode(setup, Scenario(name, script.layout, 0, "nominal"))) as episode:
        planner = ScriptedPlanner(setup.board, script)
        episode.executive = Executive(planner, settings, autostart=True)
        for tick in episode.ticks():
            if tick.perceived:
                transcript.observe(tick.perceived[1])
            for status in tick.control.statuses:
                transcript.status(status)
                if str(status.action) == missed:
                    missed, nudges = "", [status.action.args[2]] * NUDGE_TICKS
            if nudges:
                nudge(episode.simulation, nudges.pop())
        outcome = episode.outcome()
    steps = transcript.steps()
    if not outcome.score.success or len(steps) != len((script.actions + script.recovery).split()):
        sys.exit(f"{name} did not go as scripted: {outcome}")
    return Execution(name, steps, f"Simulated. {script.about}")


if __name__ == "__main__":
    for path, script in SCRIPTS.items():
        if Path(path).name in (sys.argv[1:] or [Path(path).name]):
            execution = record(Setup.load(), Path(path).name, script)
            (FOLDER / f"{path}.yaml").write_text(format_execution(execution))
            print(f"{path}: {len(execution.steps)} actions")
