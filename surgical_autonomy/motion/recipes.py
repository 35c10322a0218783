"""What is trained, and how: our default, and DiPietro and Hager's model with its two baselines."""

from typing import Annotated, Literal

from pydantic import Field

from surgical_autonomy.motion.files import Header

Size = Annotated[int, Field(ge=1, le=1024)]


class Recipe(Header):
    network: Literal["convolution", "lstm"]
    rate: Annotated[float, Field(ge=1, le=100)] = 10.0
    past: Size = 50
    """The frames that an encoding sees."""
    future: Size = 50
    width: Size = 64
    components: Size = 16
    mixture: bool = True
    """Without it the variances are 1, so that the loss is the squared error."""
    reconstructs: bool = False
    """Whether it decodes the past instead of the future."""
    robust: bool = False
    """Whether it guards against outliers and idle arms, in its scaling and its variances."""
    variance_floor: Annotated[float, Field(gt=0)] = 1e-6
    steps: Annotated[int, Field(ge=0)] = 5000
    batch: Size = 50
    learning_rate: float = 0.005

    def at(self, step: int) -> "Recipe":
        """The recipe in force after so many steps.

        A robust one's variance floor sinks from 1 over the first half. With a low floor from the
        start, a model learns how still an idle arm is, and little about the motion.
        """
        share = min(2 * step / max(self.steps, 1), 1) if self.robust else 1
        return self.model_copy(update={"variance_floor": self.variance_floor**share})


PRESETS = {
    "default": Recipe(
        network="convolution",
        past=64,
        robust=True,
        variance_floor=0.001,
        steps=1000,
        batch=24,
        learning_rate=0.006,
    ),
    "paper": Recipe(network="lstm"),
    "no-mdn": Recipe(network="lstm", mixture=False, components=1),
    "no-future": Recipe(network="lstm", reconstructs=True),
}
