"""From signals in their own units to what a network sees, and back."""

from dataclasses import dataclass

import numpy as np

from surgical_autonomy.motion.files import Floats

_KNEE = 0.5
"""Where asinh starts to compress, in standard deviations."""
_LIMIT = 7.0
"""Compressed signals are cut off here, at about 270 standard deviations."""


@dataclass(frozen=True)
class Scaling:
    centre: Floats
    scale: Floats
    robust: bool

    @classmethod
    def fit(cls, frames: Floats, least_spread: Floats, robust: bool) -> "Scaling":
        """`least_spread` keeps the noise of an idle arm from being magnified into motion."""
        if not robust:
            spread = np.nanstd(frames, 0)
            return cls(np.nanmean(frames, 0), np.where(spread > 1e-9, spread, 1), robust)
        low, centre, high = np.nanpercentile(frames, [1, 50, 99], 0)
        spread = np.maximum(np.nanstd(frames.clip(low, high), 0), least_spread)
        return cls(centre.astype(np.float32), (_KNEE * spread).astype(np.float32), robust)

    def apply(self, frames: Floats) -> Floats:
        scaled = (frames - self.centre) / self.scale
        if self.robust:
            scaled = np.arcsinh(scaled).clip(-_LIMIT, _LIMIT)
        return np.asarray(scaled, np.float32)

    def undo(self, scaled: Floats) -> Floats:
        return (np.sinh(scaled) if self.robust else scaled) * self.scale + self.centre

    def log_stretch(self, scaled: Floats) -> Floats:
        """What to add to each frame's negative log likelihood to have it in the signals' units."""
        slope = np.cosh(scaled) if self.robust else 1 + 0 * scaled
        return np.asarray(np.nansum(np.log(slope * self.scale), -1))
