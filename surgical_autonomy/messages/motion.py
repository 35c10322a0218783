"""The motion encoder's topics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.messages.channel import Channel, header, time_of


@dataclass(frozen=True)
class Encoding:
    time: float
    values: NDArray[np.float32]


@dataclass(frozen=True)
class ActivityScores:
    time: float
    scores: dict[str, float]
    surprise: float


ENCODING = Channel[Encoding](
    "motion/encoding",
    "surgical_autonomy/msg/MotionEncoding",
    lambda build, each: {"header": header(build, each.time), "encoding": each.values},
    lambda message: Encoding(time_of(message), np.array(message.encoding, np.float32)),
)

ACTIVITY_SCORES = Channel[ActivityScores](
    "motion/activity_scores",
    "surgical_autonomy/msg/ActivityScores",
    lambda build, each: {
        "header": header(build, each.time),
        "activities": list(each.scores),
        "scores": np.array(list(each.scores.values()), np.float32),
        "surprise": float(each.surprise),
    },
    lambda message: ActivityScores(
        time_of(message),
        dict(zip(message.activities, map(float, message.scores), strict=True)),
        float(message.surprise),
    ),
)


def send_motion(send: Callable[[Channel[Any], Any], None], sample: Any) -> None:
    """Send a sample of the live encoder on both topics."""
    send(ENCODING, Encoding(sample.time, sample.encoding))
    send(ACTIVITY_SCORES, ActivityScores(sample.time, sample.scores, sample.surprise))
