"""Times the learner on public tasks, on six actions, on noisy examples, and beside FastLAS."""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import clingo

from surgical_autonomy.learning import Example, Limits, Mode, Task, format_task, learn

ARMS = ("psm1", "psm2")
RINGS = ("red", "green", "blue", "yellow")
REACH = {"psm1": ("red", "blue", "grey1", "grey2"), "psm2": ("green", "yellow", "grey3", "grey4")}
PEGS = (*REACH["psm1"], *REACH["psm2"])
VALUES = {"arm": ARMS, "ring": RINGS, "peg": PEGS}
FLUENTS = (
    "reachable(var(arm),ring,var(ring))",
    "reachable(var(arm),peg,var(peg))",
    "on(ring,var(ring),peg,var(peg))",
    "in_hand(var(arm),ring,var(ring))",
    "at(var(arm),ring,var(ring))",
    "at(var(arm),peg,var(peg))",
    "at(var(arm),center)",
    "closed_gripper(var(arm))",
)
AXIOMS = {
    "move(var(arm),ring,var(ring))": """{move(A,ring,C)} :- reachable(A,ring,C).
        :- move(A,ring,C), closed_gripper(A).""",
    "move(var(arm),peg,var(peg))": """{move(A,peg,P)} :- reachable(A,peg,P).
        :- move(A,peg,P), on(ring,C,peg,P).
        :- move(A,peg,P), in_hand(A,ring,C), on(ring,C,peg,Q).
        :- move(A,peg,P), in_hand(A,ring,C), in_hand(B,ring,C), A != B.""",
    "move(var(arm),center)": """{move(A,center)} :- in_hand(A,ring,C).
        :- move(A,center), in_hand(A,ring,C), on(ring,C,peg,Q).
        :- move(A,center), in_hand(A,ring,C), in_hand(B,ring,C), A != B.""",
    "grasp(var(arm),ring,var(ring))": """{grasp(A,ring,C)} :- at(A,ring,C).
        :- grasp(A,ring,C), closed_gripper(A).""",
    "extract(var(arm),ring,var(ring))": """{extract(A,ring,C)} :- in_hand(A,ring,C).
        :- extract(A,ring,C), in_hand(B,ring,C), A != B.""",
    "release(var(arm))": """{release(A)} :- closed_gripper(A), at(A,peg,P).
        {release(A)} :- in_hand(A,ring,C), in_hand(B,ring,C), A != B.""",
}
MOVE_RING, MOVE_PEG, MOVE_CENTER, GRASP, EXTRACT, RELEASE = AXIOMS
TIMEOUT = 60


def random_state(chance: random.Random) -> str:
    facts = [f"reachable({arm},peg,{peg})" for arm in ARMS for peg in REACH[arm]]
    pegs = dict(zip(RINGS, chance.sample(PEGS, len(RINGS)), strict=True))
    sides = {ring: ARMS[peg in REACH["psm2"]] for ring, peg in pegs.items()}
    facts += [f"reachable({arm},ring,{ring})" for ring, arm in sides.items()]
    shared = chance.choice(RINGS) if chance.random() < 0.25 else None
    for arm in ARMS:
        own = [ring for ring in RINGS if sides[ring] == arm]
        ring = shared or (chance.choice(own) if own and chance.random() < 0.8 else None)
        holds = ring and chance.random() < 0.75
        facts += [f"at({arm},ring,{ring})", f"reachable({arm},ring,{ring})"] if ring else []
        facts += [f"in_hand({arm},ring,{ring})"] if holds else []
        facts += [f"closed_gripper({arm})"] if holds or chance.random() < 0.25 else []
        places = [[f"at({arm},center)"], [f"at({arm},peg,{chance.choice(REACH[arm])})"], []]
        facts += chance.choice(places)
        if ring and chance.random() < 0.7:
            pegs.pop(ring, None)
    facts += [f"on(ring,{ring},peg,{peg})" for ring, peg in pegs.items()]
    return " ".join(f"{fact}." for fact in dict.fromkeys(facts))


def allowed(rules: str, state: str, action: str) -> list[str]:
    """The instances of an action that some answer set holds, by clingo alone."""
    control = clingo.Control(["--enum-mode=brave", "--models=0", "--warn=none"])
    control.add(f"{rules} {state} #show {action.split('(')[0]}/{action.count(',') + 1}.")
    control.ground()
    models: list[list[str]] = [[]]
    control.solve(on_model=lambda model: models.append(list(map(str, model.symbols(shown=True)))))
    return sorted(models[-1])


def action_task(action: str, count: int, seed: int, noise: float = 0.0) -> Task:
    """Half the examples are positive. Most negative ones meet the action's precondition."""
    chance, examples = random.Random(seed), []
    preconditions = " ".join(line for line in AXIOMS[action].splitlines() if "{" in line)
    while len(examples) < count:
        state, positive = random_state(chance), len(examples) % 2 == 0
        legal = allowed(AXIOMS[action], state, action)
        tried = [re.sub(r"var\((\w+)\)", lambda var: chance.choice(VALUES[var[1]]), action)]
        if action != RELEASE and chance.random() < 0.7:
            tried = allowed(preconditions, state, action)
        if pool := legal if positive else [atom for atom in tried if atom not in legal]:
            both_arms = positive and chance.random() < 0.2
            atoms = tuple(chance.sample(pool, min(len(pool), 1 + both_arms)))
            examples.append(Example(f"e{len(examples)}", positive, atoms, (), state))
    if noise:
        wrong = set(chance.sample(range(count), round(noise * count)))
        examples = [
            replace(each, positive=each.positive != (index in wrong), penalty=1)
            for index, each in enumerate(examples)
        ]
    name = re.sub(r"var\(\w+\)", "_", action)
    return Task(
        examples=tuple(examples),
        modes=(
            Mode("modeha", action),
            Mode("modeb", action, 1, ("positive",)),
            *(Mode("modeb", fluent, 2) for fluent in FLUENTS),
            Mode("modeb", "var(arm) != var(arm)", 1, ("positive",)),
        ),
        bias=f"""
            :- lb(1). :- ub(0).
            :- in_head(_), body({name}).
            :- constraint, not body({name}).""",
        limits=Limits(max_variables=5, max_head=1, max_body=4, max_penalty=30),
    )


def agreement(action: str, rules: list[str]) -> str:
    """On how many fresh states the rules allow just what the hidden axioms allow."""
    chance = random.Random(-1)
    states = [random_state(chance) for _ in range(300)]
    same = sum(
        allowed(" ".join(rules), state, action) == allowed(AXIOMS[action], state, action)
        for state in states
    )
    return f"{same}/{len(states)}"


def timed(command: list[str], repeats: int = 3) -> tuple[float, str]:
    """The least wall time of a whole process, and its output."""
    best, output = float(TIMEOUT), ""
    for _ in range(repeats):
        start = time.perf_counter()
        output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        best = min(best, time.perf_counter() - start)
        if best > 5:
            break
    return best, output


def our_command(path: Path, *options: str) -> list[str]:
    program = Path(sys.executable).with_name("surgical-autonomy")
    return [str(program), "learn", str(path), "--json", f"--timeout={TIMEOUT}", *options]


def public_tasks(folder: Path) -> None:
    print("\n| Task | Score | Proven | Command, s |\n|---|---|---|---|")
    for path in sorted(folder.glob("*.las")):
        seconds, output = timed(our_command(path))
        result = json.loads(output)
        score = "refused" if "error" in result else result["score"]
        print(f"| {path.name} | {score} | {result.get('proven', '')} | {seconds:.2f} |")


def from_python(cases: list[tuple[str, int]], seed: int, noise: float) -> None:
    print(f"\n| Action, {noise:.0%} wrong labels | Examples | Score | Proven | Right on | CPU s |")
    print("|---|---|---|---|---|---|")
    for action, count in cases:
        task = action_task(action, count, seed, noise)
        start = time.process_time()
        result = learn(task, TIMEOUT)
        seconds = time.process_time() - start
        right = agreement(action, [rule.text for rule in result.rules])
        print(
            f"| {action} | {count} | {result.score} | {result.proven} | {right} | {seconds:.2f} |"
        )


def six_actions(count: int, seed: int) -> None:
    """A fresh interpreter reads and learns all six tasks."""
    script = (
        "import sys, pathlib; from surgical_autonomy.learning import Limits, learn, parse_task\n"
        "texts = [path.read_text() for path in pathlib.Path(sys.argv[1]).iterdir()]\n"
        "print(sum(learn(parse_task(text, Limits(max_body=4))).proven for text in texts))"
    )
    with tempfile.TemporaryDirectory() as folder:
        for index, action in enumerate(AXIOMS):
            Path(folder, f"{index}.las").write_text(format_task(action_task(action, count, seed)))
        seconds, proven = timed([sys.executable, "-c", script, folder])
    print(
        f"\n{count} examples each, with start-up: {proven.strip()} of 6 proven in {seconds:.2f} s"
    )


def flat(text: str) -> str:
    """One predicate for each mode, and no name that is both a ring and a peg: FastLAS needs it."""
    text = re.sub(
        r"\b(reachable|at|in_hand|move|grasp|extract)\(([^,]+),(ring|peg),", r"\1_\3(\2,", text
    )
    text = re.sub(r"\bat\(([^,]+),center\)", r"at_center(\1)", text)
    return re.sub(r"\bon\(ring,([^,]+),peg,", r"on(\1,", text)


def task_pair(action: str, count: int, seed: int, noise: float) -> tuple[str, str]:
    """One task of normal rules in both dialects, with a bias that makes the spaces agree."""
    examples = [
        replace(each, positive=True, inclusions=(), exclusions=each.inclusions)
        if not each.positive
        else each
        for each in action_task(action, count, seed, noise).examples
    ]
    modes = (Mode("modeh", action), *(Mode("modeb", fluent) for fluent in FLUENTS))
    limits = Limits(max_variables=3, max_penalty=1000)
    ours = flat(format_task(Task(examples=tuple(examples), modes=modes, limits=limits)))
    theirs = [line for line in ours.splitlines() if line.startswith(("#pos", "#mode", "#maxv"))]
    theirs += [f"#modeb(not {flat(fluent)})." for fluent in FLUENTS]
    theirs += [f"{kind}({value})." for kind, values in VALUES.items() for value in values]
    theirs += ['#bias("penalty(1, head) :- in_head(_). penalty(1, lit(L)) :- in_body(L).").']
    return ours, "\n".join(theirs) + "\n"


def beside_fastlas(executable: Path, seed: int) -> None:
    print("\n| Action | Examples | Noise | Our score | Its score | Ours, s | FastLAS, s | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    cases = [(GRASP, 20, 0.0), (GRASP, 200, 0.0), (MOVE_RING, 100, 0.0), (MOVE_RING, 100, 0.05)]
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.las"), Path(folder, "theirs.las")
        for action, count, noise in cases:
            for path, text in zip(
                (ours, theirs), task_pair(action, count, seed, noise), strict=True
            ):
                path.write_text(text)
            unlimited = ["--max-body=50", "--max-rule-length=50"]
            our_seconds, output = timed(our_command(ours, "--no-constraints", *unlimited))
            options = ["--opl", "--force-safety", "--threads", "1", "--score-only"]
            seconds, score = timed(
                ["timeout", str(TIMEOUT), str(executable), *options, str(theirs)]
            )
            print(
                f"| {action} | {count} | {noise:.0%} | {json.loads(output).get('score')} "
                f"| {score.strip() or 'none in time'} | {our_seconds:.2f} | {seconds:.2f} "
                f"| {seconds / our_seconds:.1f} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=Path, help="a folder of .las tasks")
    parser.add_argument("--fastlas", type=Path, help="the FastLAS 2.1 executable")
    parser.add_argument("--seed", type=int, default=101)
    arguments = parser.parse_args()
    from_python([(action, 200) for action in AXIOMS], arguments.seed, 0.0)
    six_actions(50, arguments.seed)
    six_actions(200, arguments.seed)
    sizes = (500, 1000, 2000, 4000)
    cases = [(action, count) for action in (MOVE_RING, MOVE_PEG) for count in sizes]
    from_python(cases, arguments.seed, 0.05)
    if arguments.tasks:
        public_tasks(arguments.tasks)
    if arguments.fastlas:
        beside_fastlas(arguments.fastlas, arguments.seed)


if __name__ == "__main__":
    main()
