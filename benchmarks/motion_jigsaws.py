"""Retrieval and training speed on JIGSAWS, beside the recipe of DiPietro and Hager (2018).

Usage: motion_jigsaws.py JIGSAWS WORK [tuned|unseen]

JIGSAWS holds the three task folders. Models are kept in WORK and used again, because each of the
paper's takes minutes. `tuned` is Suturing and Knot_Tying; `unseen` is Needle_Passing.
"""

import json
import sys
import time
from pathlib import Path
from statistics import fmean

import torch

from surgical_autonomy.data.adding import add
from surgical_autonomy.workflows.motion.evaluation import evaluate
from surgical_autonomy.workflows.motion.training import train

SEEDS = (1, 2, 3)
TASKS = {"tuned": ["Suturing", "Knot_Tying"], "unseen": ["Needle_Passing"]}
BASELINES = {"tuned": ["no-mdn", "no-future"], "unseen": []}
# The activities, by the trials that are searched.
ACTIVITIES = {
    "tuned": {
        "*": {"suture throw": ["G2", "G3"], "knot tying": ["G12", "G13", "G14", "G15"]},
        "Suturing*": {"push needle": ["G3"], "pull suture": ["G6"]},
        "Knot_Tying*": {"wrap and reach": ["G13", "G14"]},
    },
    "unseen": {
        "*": {
            "throw": ["G2", "G3"],
            "position needle": ["G2"],
            "push needle": ["G3"],
            "transfer needle": ["G4"],
            "pull suture": ["G6"],
        }
    },
}


def trained(dataset: Path, preset: str, seed: int, steps: int | None = None) -> tuple[Path, list]:
    """The model, and the likelihood and CPU seconds at each of its validations."""
    path = dataset.with_name(f"{dataset.name}-{preset}-{seed}-{steps}.safetensors")
    if not (log := path.with_suffix(".json")).exists():
        began, history = time.process_time(), []

        def note(step, _total, check):
            if check.step == step:
                history.append((check.nll, time.process_time() - began))

        train(dataset, path, preset=preset, seed=seed, steps=steps, progress=note)
        log.write_text(json.dumps(history))
    return path, json.loads(log.read_text())


def f1_by_method(dataset: Path, model: Path, baselines: list[Path]) -> dict[str, dict[str, float]]:
    methods = {}
    for pattern, activities in ACTIVITIES[dataset.name].items():
        table = evaluate(dataset, model, activities, baselines=baselines, trials=[pattern])
        for activity, results in table.items():
            for method, figures in results.items():
                methods.setdefault(method, {})[activity] = figures["f1"]
    return methods


def main(jigsaws: Path, work: Path, part: str = "tuned") -> None:
    torch.set_num_threads(1)
    add(dataset := work / part, [jigsaws / task for task in TASKS[part]])
    ours = {seed: trained(dataset, "default", seed) for seed in SEEDS}
    paper, paper_history = trained(dataset, "paper", SEEDS[0])
    simpler = [trained(dataset, preset, SEEDS[0])[0] for preset in BASELINES[part]]
    tables = [
        f1_by_method(dataset, model, [paper, *simpler] if seed == SEEDS[0] else [])
        for seed, (model, _) in ours.items()
    ]
    rows = {f"default, seed {s}": t["default"] for s, t in zip(SEEDS, tables, strict=True)}
    names = list(tables[0]["default"])
    rows["default, mean"] = {name: fmean(t["default"][name] for t in tables) for name in names}
    untrained = trained(dataset, "default", SEEDS[0], steps=0)[0]
    rows["default, untrained"] = f1_by_method(dataset, untrained, [])["default"]
    rows |= {method: row for method, row in tables[0].items() if method != "default"}
    print(f"| F1 | {' | '.join(names)} | mean |\n|{'---|' * (len(names) + 2)}")
    for method, row in rows.items():
        cells = " | ".join(f"{f1:.3f}" for f1 in (*row.values(), fmean(row.values())))
        print(f"| {method} | {cells} |")

    target, reached = min(paper_history)
    print(f"\nPaper: best NLL {target:.2f} at {reached:.0f} of {paper_history[-1][1]:.0f} CPU s")
    for seed, (_, history) in ours.items():
        level = next((f"{at:.0f} s" for nll, at in history if nll <= target), "never")
        best, total = min(history)[0], history[-1][1]
        print(f"Default, seed {seed}: reaches it at {level}; best {best:.2f}; {total:.0f} s in all")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
