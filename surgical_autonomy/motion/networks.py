"""The trainable networks, and the windows that they learn from."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from surgical_autonomy.motion import layers
from surgical_autonomy.motion.files import Floats, Integers
from surgical_autonomy.motion.recipes import Recipe

_INPUT_NOISE = 0.3
_SPAN = 48
"""The convolution learns from this many neighbouring windows at once, which share their work."""


class Windows:
    """Runs of scaled frames end to end, with enough NaN between that no window sees two."""

    def __init__(self, runs: Sequence[Floats], recipe: Recipe) -> None:
        margin = max(recipe.past, recipe.future) + _SPAN
        blank = np.full((margin, runs[0].shape[1]), np.nan, np.float32)
        self.frames = np.concatenate([blank, *(part for run in runs for part in (run, blank))])
        starts = np.cumsum([margin, *(len(run) + margin for run in runs)])
        rows = [start + np.arange(len(run)) for start, run in zip(starts, runs, strict=False)]
        self.ends = np.concatenate([each[:-1] for each in rows])
        """The rows at which a window may end."""
        # The same for every preset, so that their validation figures can be compared.
        whole = np.concatenate([each[recipe.future - 1 : -recipe.future] for each in rows])
        self.whole_ends = whole if len(whole) >= len(self.ends) / 4 else self.ends

    def around(self, ends: Integers, first: int, last: int) -> Floats:
        return np.asarray(self.frames[ends[:, None] + np.arange(first, last + 1)])


class Network(nn.Module):
    def __init__(self, recipe: Recipe, signals: int) -> None:
        super().__init__()
        self.recipe = recipe
        if recipe.network == "lstm":
            self.encoder = nn.LSTM(signals, recipe.width, batch_first=True)
            self.decoder = nn.LSTM(recipe.width, recipe.width, batch_first=True)
        for name, shape in layers.weight_shapes(recipe, signals).items():
            if "." not in name:
                bound = 0.0 if name == "horizon_gain" else max(shape[0], recipe.width) ** -0.5
                self.register_parameter(name, nn.Parameter(bound * (2 * torch.rand(shape) - 1)))

    def targets(self, windows: Windows, ends: Integers) -> Floats:
        """The frames that the windows with these ends should decode to."""
        if self.recipe.reconstructs:
            return windows.around(ends, 1 - self.recipe.past, 0)
        return windows.around(ends, 1, self.recipe.future)

    def losses(self, windows: Windows, ends: Integers) -> Tensor:
        """The negative log likelihood of each of the `targets`."""
        recipe, weights = self.recipe, dict(self.named_parameters())
        past = self._tensor(windows.around(ends, 1 - recipe.past, 0)).nan_to_num()
        targets = self._tensor(self.targets(windows, ends))
        if recipe.network == "lstm":
            encodings = self.encoder(past)[0][:, -1:]
            states = self.decoder(encodings.expand(-1, targets.shape[1], -1))[0]
        else:
            encodings = layers.convolve(weights, recipe, past)
            states = layers.look_ahead(weights, encodings, slice(None))
        return self._losses(states, targets)

    def batch_loss(self, windows: Windows, random: np.random.Generator) -> Tensor:
        recipe, weights = self.recipe, dict(self.named_parameters())
        if recipe.network == "lstm":
            return self.losses(windows, random.choice(windows.whole_ends, recipe.batch)).mean()
        firsts = random.choice(windows.ends, recipe.batch) - _SPAN // 2
        past = windows.around(firsts, 1 - recipe.past, _SPAN - 1)
        # The loss is a sum over horizons, so one drawn for each window estimates it without bias.
        horizons = random.integers(recipe.future, size=(recipe.batch, _SPAN))
        targets = windows.frames[firsts[:, None] + np.arange(_SPAN) + 1 + horizons]
        targets[np.isnan(past[:, -_SPAN:]).all(-1)] = np.nan
        past = past + _INPUT_NOISE * random.standard_normal(past.shape, np.float32)
        encodings = layers.convolve(weights, recipe, self._tensor(past).nan_to_num())
        # Rows are picked by a product, whose gradient is repeatable on a GPU too.
        picks = self._tensor(np.eye(recipe.future, dtype=np.float32)[horizons])
        picked = {name: picks @ weights[name] for name in ("horizon", "horizon_gain")}
        states = layers.look_ahead(weights | picked, encodings, slice(None))
        return self._losses(states, self._tensor(targets)).mean()

    def _losses(self, states: Tensor, targets: Tensor) -> Tensor:
        parts = layers.mixture(dict(self.named_parameters()), self.recipe, states, torch)
        losses: Tensor = layers.negative_log_likelihood(parts, targets, torch)
        return losses

    def _tensor(self, array: Floats) -> Tensor:
        return torch.from_numpy(array).to(next(self.parameters()).device)
