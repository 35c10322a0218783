"""A trial in the task's words."""

from surgical_autonomy.task.atoms import Fluents, other_arm
from surgical_autonomy.workflows.explore.trials import Trial


def story_of(trial: Trial) -> str:
    state, action = trial.attempt
    arm = action.args[0]
    doings = {each: _doing(state, each) for each in (arm, other_arm(arm))}
    circumstances = [f"{each} {doing}" for each, doing in doings.items() if doing]
    if len(set(doings.values())) == 1:
        circumstances = [f"both arms {(doings[arm] or 'was idle').replace('was ', 'were ', 1)}"]
    outcome = f"failed: {trial.failure}" if trial.failure else "worked"
    return f"while {' and '.join(circumstances)}, {action} {outcome}"


def _doing(state: Fluents, arm: str) -> str:
    facts = {(f.name, *f.args[1:2]): f.args[-1] for f in state if f.args[0] == arm}
    pegs = {f.args[1]: f.args[3] for f in state if f.name == "on"}
    ring, holding = facts.get(("at", "ring")), ("in_hand", "ring") in facts
    if not ring:
        return "was closed on nothing" if ("closed_gripper",) in facts else ""
    if ring in pegs:
        place = f" on the {pegs[ring]} peg"
    elif ("at", "peg") in facts:
        place = f" over the {facts['at', 'peg']} peg"
    elif ("at", "center") in facts:
        place = " at the centre"
    else:
        place = " away from the pegs and the centre" if holding else ""
    return f"{'held' if holding else 'was at'} the {ring} ring{place}"
