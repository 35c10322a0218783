"""Makes the default model and gallery: `python -m surgical_autonomy.workflows.motion.shipped`."""

import tempfile
from pathlib import Path

from surgical_autonomy.data.activities import ACTIVITIES
from surgical_autonomy.workflows.motion.activities import make_gallery
from surgical_autonomy.workflows.motion.corpus import simulate
from surgical_autonomy.workflows.motion.loading import GALLERY_FILE, MODEL_FILE, SHIPPED
from surgical_autonomy.workflows.motion.training import train

SEEDS = range(1000, 1048)


def make_defaults(corpus: Path, folder: Path) -> None:
    train(corpus, folder / MODEL_FILE, steps=2500)
    activities = {name: [name] for name in ACTIVITIES}
    make_gallery(corpus, folder / GALLERY_FILE, model=folder / MODEL_FILE, activities=activities)


if __name__ == "__main__":
    from rich.progress import track

    with tempfile.TemporaryDirectory() as scratch:
        simulate(Path(scratch), track(SEEDS, "Simulating"))
        make_defaults(Path(scratch), SHIPPED)
    print(f"Wrote {MODEL_FILE} and {GALLERY_FILE} in {SHIPPED}")
