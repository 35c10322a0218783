"""The networks' arithmetic. What takes a `Tensor` serves both NumPy and PyTorch."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from surgical_autonomy.motion.files import Floats
from surgical_autonomy.motion.recipes import Recipe

Tensor = Any
Weights = Mapping[str, Tensor]


def weight_shapes(recipe: Recipe, signals: int) -> dict[str, tuple[int, ...]]:
    width, outputs = recipe.width, recipe.components * (1 + 2 * signals)
    if recipe.network == "lstm":
        shapes: dict[str, tuple[int, ...]] = {"head": (width, outputs), "head_bias": (outputs,)}
        for part, inputs in (("encoder", signals), ("decoder", width)):
            shapes[f"{part}.weight_ih_l0"] = (4 * width, inputs)
            shapes[f"{part}.weight_hh_l0"] = (4 * width, width)
            shapes[f"{part}.bias_ih_l0"] = shapes[f"{part}.bias_hh_l0"] = (4 * width,)
        return shapes
    layers = {"input": (2 * signals, width), "encoding": (width, width)}
    layers |= {f"now{gap}": (width, width) for gap in _gaps(recipe)}
    layers |= {"decoder": (width, 2 * width), "head": (2 * width, outputs)}
    shapes = {**layers, **{f"{name}_bias": shape[1:] for name, shape in layers.items()}}
    shapes |= {f"then{gap}": (width, width) for gap in _gaps(recipe)}
    return shapes | {"horizon_gain": (recipe.future, width), "horizon": (recipe.future, 2 * width)}


def _gaps(recipe: Recipe) -> list[int]:
    return [2**level for level in range(recipe.past.bit_length() - 1)]


def dense(weights: Weights, name: str, values: Tensor) -> Tensor:
    return values @ weights[name] + weights[f"{name}_bias"]


def convolve(weights: Weights, recipe: Recipe, frames: Tensor) -> Tensor:
    """The encoding of every `recipe.past` frames in a row, by causal dilated convolutions."""
    signals = frames.shape[-1]
    state = frames @ weights["input"][:signals] + abs(frames) @ weights["input"][signals:]
    state = state + weights["input_bias"]
    for gap in _gaps(recipe):
        now, then = state[..., gap:, :], state[..., :-gap, :]
        mixed = dense(weights, f"now{gap}", now) + then @ weights[f"then{gap}"]
        state = now + mixed.clip(min=0)
    encodings = dense(weights, "encoding", state)
    return encodings / ((encodings * encodings).mean(-1)[..., None] + 1e-6) ** 0.5


def look_ahead(weights: Weights, encodings: Tensor, horizons: Tensor) -> Tensor:
    """The decoder's state for the frame that is `horizons` + 1 after each encoding."""
    gated = encodings * (1 + weights["horizon_gain"][horizons])
    return (dense(weights, "decoder", gated) + weights["horizon"][horizons]).clip(min=0)


def mixture(
    weights: Weights, recipe: Recipe, states: Tensor, library: Any
) -> tuple[Tensor, Tensor, Tensor]:
    """Equations 5 to 7: log weights (..., c), means and variances (..., signals, c)."""
    outputs = dense(weights, "head", states)
    outputs = outputs.reshape(*outputs.shape[:-1], -1, recipe.components)
    signals = outputs.shape[-2] // 2
    if library is np:
        logits, means, spreads = np.split(outputs, [1, 1 + signals], -2)
        variances = np.logaddexp(spreads, 0)
    else:
        logits, means, spreads = outputs.split([1, signals, signals], -2)
        variances = library.nn.functional.softplus(spreads)
    logits = logits[..., 0, :]
    variances = variances + recipe.variance_floor if recipe.mixture else library.ones_like(means)
    if recipe.robust:
        # One component stays broad, so that a stray frame cannot outweigh all the others.
        variances[..., -1] += 1
    return logits - _log_sum_exp(logits, library)[..., None], means, variances


def negative_log_likelihood(
    parts: tuple[Tensor, Tensor, Tensor], frames: Tensor, library: Any
) -> Tensor:
    """Each frame's term of equation 8. Signals that are NaN are marginalised out."""
    log_weights, means, variances = parts
    known = ~library.isnan(frames)
    errors = library.nan_to_num(frames)[..., None] - means
    terms = (errors * errors / variances + library.log(variances)) * known[..., None]
    constant = 0.5 * math.log(math.tau) * known.sum(-1)
    return constant - _log_sum_exp(log_weights - 0.5 * terms.sum(-2), library)


def _log_sum_exp(values: Tensor, library: Any) -> Tensor:
    return np.logaddexp.reduce(values, -1) if library is np else values.logsumexp(-1)


def lstm(weights: Weights, part: str, inputs: Floats) -> Floats:
    """Equations 1 to 3 over inputs (batch, time, n), for use without PyTorch."""
    recurrent, width = weights[f"{part}.weight_hh_l0"].T, weights[f"{part}.weight_hh_l0"].shape[1]
    driven = inputs.swapaxes(0, 1) @ weights[f"{part}.weight_ih_l0"].T
    driven += weights[f"{part}.bias_ih_l0"] + weights[f"{part}.bias_hh_l0"]
    hidden = cell = np.zeros((len(inputs), width), np.float32)
    states = []
    for drive in driven:
        gates = drive + hidden @ recurrent
        opened = 0.5 * np.tanh(0.5 * gates) + 0.5
        candidate = np.tanh(gates[:, 2 * width : 3 * width])
        cell = opened[:, width : 2 * width] * cell + opened[:, :width] * candidate
        hidden = opened[:, 3 * width :] * np.tanh(cell)
        states.append(hidden)
    return np.stack(states, 1)
