import json

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file
from scipy.stats import multivariate_normal

from surgical_autonomy.motion import layers
from surgical_autonomy.motion.errors import MotionError
from surgical_autonomy.motion.model import Model
from surgical_autonomy.motion.networks import Network, Windows
from surgical_autonomy.motion.recipes import PRESETS
from surgical_autonomy.motion.scaling import Scaling
from surgical_autonomy.motion.training import train

SPREADS = {"a_x": 0.01, "a_y": 0.01, "a_idle": 0.01}


def small(preset, **changes):
    sizes = {"width": 16, "past": 8, "future": 8, "batch": 4, "steps": 0}
    return PRESETS[preset].model_copy(update=sizes | changes)


def waves(seed, frames=300):
    random = np.random.default_rng(seed)
    phase = random.uniform(0, 6) + 0.4 * np.arange(frames)
    moving = np.column_stack([np.sin(phase), np.cos(phase)]) + random.normal(0, 0.03, (frames, 2))
    return np.column_stack([moving, np.zeros(frames)]).astype(np.float32)


def trained(recipe, **options):
    return train([waves(0), waves(1)], [waves(2)], SPREADS, recipe, **options)


@pytest.mark.parametrize("preset", ["default", "paper", "no-mdn"])
def test_numpy_gives_the_likelihood_that_pytorch_trained(preset):
    model, frames = trained(small(preset, steps=3)).model, waves(3, 40)
    network = Network(model.recipe, 3)
    network.load_state_dict({name: torch.tensor(w) for name, w in model.weights.items()})
    windows = Windows([model.scaling.apply(frames)], model.recipe)
    losses = network.losses(windows, windows.ends[[34]]).detach().numpy()[0, :5]
    floor = model.recipe.variance_floor if model.recipe.mixture else 1
    encoding, surprise = model.latest(frames)
    assert surprise == pytest.approx(losses.mean() / 3 - np.log(2 * np.pi * floor) / 2, abs=1e-4)
    np.testing.assert_allclose(encoding, model.encode(frames)[-1], atol=1e-5)


def test_the_likelihood_is_that_of_a_gaussian_mixture_over_the_known_signals():
    random = np.random.default_rng(0)
    weights, means, variances = [0.3, 0.7], random.normal(size=(3, 2)), 1 + random.random((3, 2))
    frame = np.array([0.2, -1.0, np.nan])
    density = sum(
        weight * multivariate_normal(means[:2, c], variances[:2, c]).pdf(frame[:2])
        for c, weight in enumerate(weights)
    )
    loss = layers.negative_log_likelihood((np.log(weights), means, variances), frame, np)
    assert loss == pytest.approx(-np.log(density))


@pytest.mark.parametrize("robust", [False, True])
def test_scaling_inverts_and_knows_its_own_slope(robust):
    frames = waves(0)[:, :2].astype(float)
    scaling = Scaling.fit(frames, np.full(2, 0.01), robust)
    scaled = scaling.apply(frames).astype(float)
    np.testing.assert_allclose(scaling.undo(scaled), frames, atol=1e-5)
    slopes = (scaling.undo(scaled + 1e-6) - scaling.undo(scaled)) / 1e-6
    np.testing.assert_allclose(scaling.log_stretch(scaled), np.log(slopes).sum(1), atol=1e-4)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_an_encoding_sees_its_window_and_nothing_else(preset):
    model, frames = trained(small(preset)).model, waves(3, 2100)
    changed = frames.copy()
    changed[2045] += 1
    differs = np.abs(model.encode(frames) - model.encode(changed)).max(1) > 1e-6
    assert np.flatnonzero(differs).tolist() == list(range(2045, 2053))


def test_it_learns_despite_an_idle_signal_outliers_and_a_missing_one():
    spiked, partial = waves(0), waves(1)
    spiked[::150, 0], partial[:, 1] = 1e4, np.nan
    recipe = small("default", steps=250, learning_rate=0.01)
    result = train([spiked, partial, waves(4)], [waves(2)], SPREADS, recipe)
    frames = waves(5, 48)
    futures = result.model.sample_futures(frames[:40], 50)
    assert np.abs(np.median(futures, 0) - frames[40:]).mean() < 0.15
    jolted = frames.copy()
    jolted[-5:] *= -1
    assert result.model.latest(jolted)[1] > result.model.latest(frames)[1] + 1
    assert result.model.optional == ("a_y",)


def test_the_best_weights_are_kept():
    result = trained(small("paper", steps=20, learning_rate=1.0))
    assert result.best.step == 0
    untrained = trained(small("paper")).model
    np.testing.assert_array_equal(result.model.encode(waves(3)), untrained.encode(waves(3)))


def test_an_interrupted_training_resumes_to_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr("surgical_autonomy.motion.training._VALIDATE_EVERY", 5)
    recipe, checkpoint = small("default", steps=12), tmp_path / "checkpoint"

    def interrupt(step, *_):
        if step == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(recipe, checkpoint=checkpoint, progress=interrupt)
    with pytest.raises(MotionError, match="other data, preset, steps or seed"):
        trained(recipe, checkpoint=checkpoint, seed=1)
    resumed = trained(recipe, checkpoint=checkpoint)
    assert resumed.resumed_at == 5
    assert resumed.model.fingerprint == trained(recipe).model.fingerprint
    assert resumed.model.fingerprint != trained(recipe, seed=1).model.fingerprint


@pytest.mark.parametrize("preset", PRESETS)
def test_a_model_reads_back_unchanged(tmp_path, preset):
    model = trained(small(preset, steps=1)).model
    (tmp_path / "model").write_bytes(model.to_bytes())
    assert Model.load(tmp_path / "model").to_bytes() == model.to_bytes()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({}, "expected a motion model"),
        ({"kind": "gallery"}, "not a gallery"),
        ({"kind": "model", "version": 2}, "reads version 1, not 2"),
        ({"kind": "model", "version": 1}, "recipe: field required"),
        ({"kind": "model", "version": 1, "recipe": {"network": "lstm"}, "signals": []}, "'head'"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, entry, cause):
    save_file({"x": np.zeros(1)}, tmp_path / "model", {"motion": json.dumps(entry)})
    with pytest.raises(MotionError, match=cause):
        Model.load(tmp_path / "model")
