"""Training: repeatable from a seed, resumable, and keeping the weights that validate best."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import torch

from surgical_autonomy.motion import files
from surgical_autonomy.motion.errors import MotionError
from surgical_autonomy.motion.files import Floats
from surgical_autonomy.motion.model import Model
from surgical_autonomy.motion.networks import Network, Windows
from surgical_autonomy.motion.recipes import Recipe
from surgical_autonomy.motion.scaling import Scaling

_VALIDATION_WINDOWS = 512
_VALIDATE_EVERY = 250
_EARLY_VALIDATIONS = (25, 50, 100)
"""A minute or two of data is overfitted within the first interval."""
_WARM_UP_STEPS = 30
_MAX_GRADIENT = 5.0
_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


class Check(files.Header):
    """One validation. The likelihood is in nats a frame, of the signals in their own units."""

    step: int
    nll: float
    seconds: float


class Checkpoint(files.Header):
    job: str
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class Trained:
    model: Model
    checks: tuple[Check, ...]
    resumed_at: int
    device: str

    @property
    def best(self) -> Check:
        return min(self.checks, key=lambda check: check.nll)


Progress = Callable[[int, int, Check], None]
"""Called with the steps done, the steps in all, and the latest validation."""


def train(
    training: Sequence[Floats],
    validation: Sequence[Floats],
    least_spreads: dict[str, float],
    recipe: Recipe,
    *,
    seed: int = 0,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> Trained:
    """Fit a model to runs of frames, which have a column for each signal in `least_spreads`.

    A `checkpoint` left by the same data, recipe and seed is resumed, with the same result.
    """
    floors = np.array(list(least_spreads.values()))
    scaling = Scaling.fit(np.concatenate(training), floors, recipe.robust)
    windows, held_out = (
        Windows([scaling.apply(run) for run in runs], recipe) for runs in (training, validation)
    )
    job = hashlib.sha256(f"{recipe!r} {seed}".encode())
    job.update(windows.frames.data)
    job.update(held_out.frames.data)
    trainer = _Trainer(recipe, scaling, held_out, seed)
    if checkpoint and checkpoint.exists():
        trainer.resume(checkpoint, job.hexdigest())
    else:
        trainer.validate(0)
    first = trainer.checks[-1].step
    for step in range(first + 1, recipe.steps + 1):
        trainer.learn(windows, step, np.random.default_rng([seed, step]))
        if step % _VALIDATE_EVERY == 0 or step in (*_EARLY_VALIDATIONS, recipe.steps):
            trainer.validate(step)
            if checkpoint:
                trainer.save(checkpoint, job.hexdigest())
        if progress:
            progress(step, recipe.steps, trainer.checks[-1])
    lacking = np.any([np.isnan(run[0]) for run in (*training, *validation)], 0)
    optional = tuple(compress(least_spreads, lacking))
    best = min(trainer.checks, key=lambda check: check.nll)
    model = Model(recipe.at(best.step), tuple(least_spreads), scaling, trainer.best, optional)
    return Trained(model, tuple(trainer.checks), first, trainer.device)


class _Trainer:
    def __init__(self, recipe: Recipe, scaling: Scaling, held_out: Windows, seed: int) -> None:
        self._recipe, self._scaling, self._held_out = recipe, scaling, held_out
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self._network = Network(recipe, len(scaling.centre)).to(self.device)
        decay = 0.0 if recipe.network == "lstm" else 0.1
        self._adam = torch.optim.AdamW(self._network.parameters(), weight_decay=decay, fused=True)
        self.checks: list[Check] = []
        self.best: dict[str, Floats] = {}
        self._began = time.perf_counter()

    def learn(self, windows: Windows, step: int, random: np.random.Generator) -> None:
        rate = self._recipe.learning_rate
        if self._recipe.network != "lstm":
            rate *= min(step / _WARM_UP_STEPS, 1) * (1 - (step - 1) / self._recipe.steps)
        self._adam.param_groups[0]["lr"] = rate
        self._network.recipe = self._recipe.at(step)
        self._adam.zero_grad()
        torch.autograd.backward(self._network.batch_loss(windows, random))
        if torch.nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRADIENT).isfinite():
            self._adam.step()

    def validate(self, step: int) -> None:
        self._network.recipe = self._recipe.at(step)
        ends = self._held_out.whole_ends
        ends = ends[:: math.ceil(len(ends) / _VALIDATION_WINDOWS)]
        targets = self._network.targets(self._held_out, ends)
        total = float(self._scaling.log_stretch(targets).sum())
        with torch.no_grad():
            for some in np.array_split(ends, math.ceil(len(ends) / 64)):
                total += self._network.losses(self._held_out, some).sum().item()
        nll = total / np.isfinite(targets).any(-1).sum()
        if not math.isfinite(nll):
            raise MotionError(f"training diverged by step {step}; try the default preset")
        if all(nll < check.nll for check in self.checks):
            self.best = self._weights()
        self.checks.append(Check(step=step, nll=nll, seconds=time.perf_counter() - self._began))

    def save(self, path: Path, job: str) -> None:
        arrays = self._weights() | {f"best/{name}": array for name, array in self.best.items()}
        for name, parameter in self._network.named_parameters():
            state = self._adam.state[parameter]
            arrays |= {f"{key}/{name}": state[key].numpy(force=True) for key in _ADAM_STATE}
        header = Checkpoint(job=job, checks=tuple(self.checks))
        files.write(path, files.to_bytes("checkpoint", header, arrays))

    def resume(self, path: Path, job: str) -> None:
        header, arrays = files.read(path, "checkpoint", Checkpoint)
        if header.job != job:
            raise MotionError(
                f"{path}: left by a training with other data, preset, steps or seed;"
                " finish that one, or delete this file"
            )
        names = list(self._weights())
        self._network.load_state_dict({name: torch.tensor(arrays[name]) for name in names})
        state = {
            index: {key: torch.tensor(arrays[f"{key}/{name}"]) for key in _ADAM_STATE}
            for index, name in enumerate(names)
        }
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state})
        self.best = {name: arrays[f"best/{name}"] for name in names}
        self.checks = list(header.checks)
        self._began -= header.checks[-1].seconds

    def _weights(self) -> dict[str, Floats]:
        parameters = self._network.named_parameters()
        return {name: value.numpy(force=True).copy() for name, value in parameters}
