"""Indexing and searching 100 hours of motion, beside a flat FAISS index if it is installed.

Usage: motion_search.py [HOURS]. The motion is smoothed noise, since speed does not depend on it.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from surgical_autonomy.data.adding import add
from surgical_autonomy.data.signals import POSE
from surgical_autonomy.motion.archive import Archive
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.workflows.motion.archive import encode
from surgical_autonomy.workflows.motion.search import search

TRIAL_SECONDS, RATE = 900, 10


def add_trials(dataset: Path, numbers: range) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number in numbers:
            random, rows = np.random.default_rng(number), TRIAL_SECONDS * RATE
            columns = {"time": np.arange(rows) / RATE}
            for arm in ARMS:
                noise = gaussian_filter1d(random.normal(size=(7, rows)), 8)
                turns = Rotation.from_rotvec(noise[3:6].T).as_quat().T
                values = (*(0.05 * noise[:3]), *turns, noise[6])
                names = (f"{arm}_{name}" for name in (*POSE, "jaw"))
                columns |= dict(zip(names, np.round(values, 6), strict=True))
            pyarrow.csv.write_csv(pa.table(columns), Path(folder, f"trial{number}.csv"))
        add(dataset, folder)


def timed(label: str, job, repeats: int = 1) -> None:
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu, children = time.perf_counter(), time.process_time(), sum(os.times()[2:4])
        job()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu + sum(os.times()[2:4]) - children)
    print(f"| {label} | {median(walls):.3f} | {median(cpus):.3f} |", flush=True)


def main(dataset: Path, hours: float) -> None:
    count = round(hours * 3600 / TRIAL_SECONDS)
    add_trials(dataset, range(count - 1))
    print(f"| {hours:g} hours in {count} trials | seconds | CPU seconds |\n|---|---|---|")
    timed("encode", lambda: encode(dataset))
    add_trials(dataset, range(count - 1, count))
    timed("encode, one trial new", lambda: encode(dataset))
    timed("encode, nothing new", lambda: encode(dataset))
    timed("search(), from opening to segments", lambda: search(dataset, "trial0", 20, 30), 9)
    command = [Path(sys.executable).with_name("surgical-autonomy"), "motion", "search"]
    command += [dataset, "trial0", "20", "30", "--json"]
    timed("the command", lambda: subprocess.run(command, check=True, capture_output=True), 5)
    archive = Archive.open(dataset / "_motion")
    query = archive.query("trial0", 20, 30)
    timed("scores of all slots, memory-mapped", lambda: archive.scores(query), 9)
    if importlib.util.find_spec("faiss"):
        import faiss

        index = faiss.IndexFlatIP(archive.vectors.shape[1])
        index.add(archive.vectors)
        vector = archive.vectors[query].mean(0, keepdims=True)
        cut = float(np.quantile(archive.vectors @ vector[0], 0.8))
        timed("FAISS in memory, the best 1,000 slots", lambda: index.search(vector, 1000), 9)
        timed(
            "FAISS in memory, slots above a threshold", lambda: index.range_search(vector, cut), 9
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "dataset"), float(sys.argv[1]) if sys.argv[1:] else 100)
