"""The board: its rings, its pegs, and where each arm may work."""

import colorsys
import itertools
import math
from pathlib import Path
from typing import Annotated

import pydantic

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.files import (
    Document,
    FieldError,
    Model,
    Name,
    Number,
    Positive,
    VersionedModel,
    packaged,
)

MAX_RINGS = 16
MAX_PEGS = 48
MIN_SATURATION = 0.5
MIN_BRIGHTEST_CHANNEL = 80
MIN_HUE_GAP_DEGREES = 15

Channel = Annotated[int, pydantic.Field(ge=0, le=255)]
Colour = tuple[Channel, Channel, Channel]
Point = tuple[Number, Number]
Length = Annotated[Positive, pydantic.Field(le=1)]


def hue_and_saturation(colour: Colour) -> tuple[float, float]:
    """Hue in degrees, and saturation from 0 to 1."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour)
    return 360 * hue, saturation


class Region(Model):
    """A rectangle of the board frame."""

    x: Point
    y: Point

    @pydantic.field_validator("x", "y")
    @classmethod
    def _check_order(cls, bounds: Point) -> Point:
        if bounds[0] >= bounds[1]:
            raise ValueError("give the lower bound first")
        return bounds

    def contains(self, x: float, y: float, margin: float = 0.0) -> bool:
        return (
            self.x[0] - margin <= x <= self.x[1] + margin
            and self.y[0] - margin <= y <= self.y[1] + margin
        )


class RingSize(Model):
    diameter: Length
    section: Length

    @property
    def radius(self) -> float:
        """The radius of the tube's centre line."""
        return (self.diameter - self.section) / 2

    @property
    def hole_radius(self) -> float:
        return self.diameter / 2 - self.section


class PegSize(Model):
    diameter: Length
    height: Length


class Ring(Model):
    colour: Colour


class Peg(Model):
    at: Point
    colour: Colour


class Board(VersionedModel):
    """Each ring belongs on the peg of the same name."""

    size: tuple[Length, Length]
    colour: Colour
    ring_size: RingSize
    peg_size: PegSize
    rings: Annotated[dict[Name, Ring], pydantic.Field(min_length=1, max_length=MAX_RINGS)]
    pegs: Annotated[dict[Name, Peg], pydantic.Field(min_length=1, max_length=MAX_PEGS)]
    reach: dict[Name, Region]
    center: tuple[Number, Number, Number]
    """Where a ring is held for a handover."""

    def arms_reaching(self, x: float, y: float) -> list[str]:
        return [arm for arm in ARMS if self.reach[arm].contains(x, y)]

    def holds(self, point: Point, radius: float) -> bool:
        """Whether a disc lies wholly on the board."""
        return all(abs(at) + radius <= side / 2 for at, side in zip(point, self.size, strict=True))

    @pydantic.model_validator(mode="after")
    def _check_geometry(self) -> "Board":
        if set(self.reach) != set(ARMS):
            raise FieldError(("reach",), f"give one region each for {' and '.join(ARMS)}")
        if self.ring_size.hole_radius <= self.peg_size.diameter / 2:
            raise FieldError(("ring_size",), "the ring's hole is no wider than a peg")
        if self.center[2] < self.peg_size.height + 2 * self.ring_size.section:
            raise FieldError(("center",), "must be two ring sections higher than the pegs")
        if len(self.arms_reaching(*self.center[:2])) < len(ARMS):
            raise FieldError(("center",), "must be within the reach of both arms")
        for name, peg in self.pegs.items():
            if not self.holds(peg.at, self.ring_size.diameter / 2):
                raise FieldError(("pegs", name), "a ring on this peg would be off the board")
        for (name, peg), (other_name, other) in itertools.combinations(self.pegs.items(), 2):
            if math.dist(peg.at, other.at) < self.ring_size.diameter:
                raise FieldError(("pegs", other_name), f"less than a ring's width from peg {name}")
        return self

    @pydantic.model_validator(mode="after")
    def _check_rings(self) -> "Board":
        if hue_and_saturation(self.colour)[1] >= MIN_SATURATION / 2:
            raise FieldError(("colour",), "the base must be white, grey or black")
        hues: dict[str, float] = {}
        for name, ring in self.rings.items():
            if name not in self.pegs:
                raise FieldError(("rings", name), f"there is no peg named {name} to put it on")
            hue, saturation = hue_and_saturation(ring.colour)
            if saturation < MIN_SATURATION or max(ring.colour) < MIN_BRIGHTEST_CHANNEL:
                raise FieldError(("rings", name), "too near grey or black for the camera to find")
            for other, other_hue in hues.items():
                if abs(math.remainder(hue - other_hue, 360)) < MIN_HUE_GAP_DEGREES:
                    raise FieldError(("rings", name), f"too near the colour of the {other} ring")
            hues[name] = hue
        return self


def load_board(path: Path | None = None) -> Board:
    """Read a board file, or the default board."""
    return Document.read(path or packaged("board.yaml")).validate(Board)
