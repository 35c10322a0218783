"""`motion label` on unseen simulated demonstrations, with the encodings and without them.

An action is named rightly if it is in the longest common subsequence of its arm's true and labelled
actions, arguments included.
"""

import argparse
import functools
import pickle
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.planning.rules import reference_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.workflows.labelling.demonstration import Demonstration, record_demonstration
from surgical_autonomy.workflows.labelling.effects import Sighting
from surgical_autonomy.workflows.labelling.labeller import Labeller, Watched
from surgical_autonomy.workflows.labelling.watching import watch
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.setup import Setup

SCENES = ("standard", "random", "occupied", "scattered")


def through_a_bag(setup, scenario):
    """What perception saw, the true actions, and the score."""
    with tempfile.TemporaryDirectory() as folder:
        score, truth = record_demonstration(setup, scenario, Path(folder))
        with RecordedRun(folder) as run:
            return watch(run), truth, score


def in_memory(setup, scenario):
    """The same in half the time, since no image is compressed."""
    perceiver = Perceiver(setup.board, setup.robot, setup.settings.perception)
    seen, rows = [], {arm: [] for arm in ARMS}
    with closing(Demonstration(setup, scenario)) as demonstration:
        for frame in demonstration.ticks():
            for arm in ARMS:
                perceiver.arms.add(arm, state := demonstration.simulation.world.measured(arm))
                pose = state.base_from_tool
                rows[arm].append([state.time, *pose.position, *pose.quaternion(), state.jaw])
            if frame and (perceived := perceiver.observe(frame)):
                rings = {name: ring.pose for name, ring in perceived[0].rings.items()}
                seen.append(Sighting(frame.time, perceived[1].fluents, rings))
    watched = Watched(setup.board, setup.robot, seen, {arm: np.array(rows[arm]) for arm in ARMS})
    return watched, demonstration.person.performed, demonstration.simulation.scorer.score()


def demonstration(setup, seed, conditions, make, keep):
    kept = keep / f"{make.__name__}_{conditions}_{seed}.pickle"
    if not kept.exists():
        scenario = setup.scenario(SCENES[seed % len(SCENES)], seed, conditions)
        kept.write_bytes(pickle.dumps(make(setup, scenario)))
    return pickle.loads(kept.read_bytes())


def matched(truth, steps):
    """The most pairs of equal actions in order, and of those, the nearest in time."""

    @functools.cache
    def best(i, j):
        if i == len(truth) or j == len(steps):
            return 0, 0.0, ()
        options = [best(i + 1, j), best(i, j + 1)]
        if truth[i].action == steps[j].action:
            count, nearness, pairs = best(i + 1, j + 1)
            error = abs(truth[i].start - steps[j].time)
            options.append((count + 1, nearness - error, ((truth[i], steps[j]), *pairs)))
        return max(options, key=lambda option: option[:2])

    return best(0, 0)[2]


def report(name, labeller, demonstrations, reference):
    pairs, steps, began = [], [], time.process_time()
    for watched, truth, *_ in demonstrations:
        steps += (own := labeller.steps(watched))
        for arm in ARMS:
            both = ([each for each in side if each.action.args[0] == arm] for side in (truth, own))
            pairs += matched(*both)
    seconds = time.process_time() - began
    total = sum(len(truth) for _, truth, *_ in demonstrations)
    errors = np.array([abs(true.start - step.time) for true, step in pairs])
    right = {id(step) for _, step in pairs}
    spurious = [step for step in steps if id(step) not in right]
    examples = [step for step in steps if step.outcome == "succeeded"]
    illegal = sum(reference.after(step.fluents, (step.action,)) is None for step in examples)
    print(
        f"{name}: {len(pairs)} of {total} named rightly ({len(pairs) / total:.1%}), "
        f"{len(spurious)} spurious ({sum(step.doubtful for step in spurious)} flagged, "
        f"of {sum(step.doubtful for step in steps)} flagged in all)\n"
        f"  starts off by {np.median(errors):.2f} s (median), {errors.mean():.2f} s (mean); "
        f"{(errors <= 0.3).mean():.1%} within 0.3 s\n"
        f"  {illegal} of {len(examples)} examples break the reference axioms; {seconds:.1f} s CPU"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=40_000)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--conditions", default="nominal")
    parser.add_argument("--bags", action="store_true", help="Write each as a bag, and read that.")
    parser.add_argument("--keep", type=Path, help="A folder that keeps this script's own results.")
    options = parser.parse_args()

    setup = Setup.load()
    with tempfile.TemporaryDirectory() as scratch:
        (keep := options.keep or Path(scratch)).mkdir(exist_ok=True)
        seeds = range(options.seed, options.seed + options.count)
        make = through_a_bag if options.bags else in_memory
        demonstrations = [demonstration(setup, s, options.conditions, make, keep) for s in seeds]
    scores = [score for *_, score in demonstrations]
    print(
        f"{len(scores)} demonstrations, {sum(score.success for score in scores)} without a slip, "
        f"{sum(score.time for score in scores):.0f} s in all"
    )
    reference = Transitions(setup.board, reference_rules())
    report("With the encodings", Labeller(), demonstrations, reference)
    report("Without", Labeller(encodings=False), demonstrations, reference)


if __name__ == "__main__":
    main()
