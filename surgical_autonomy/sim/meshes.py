"""The triangle meshes that the simulators draw, and the convex parts of a ring."""

import math
from typing import NamedTuple

import numpy as np

from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import UP, Array, unit, unit_circle

_RING_SEGMENTS = (32, 10)
_CAPSULES_PER_RING = 12


class Mesh(NamedTuple):
    vertices: Array
    faces: list[tuple[int, int, int]]
    """Anticlockwise, seen from outside."""

    def as_obj(self, *, smooth: bool = False) -> str:
        """The text of a Wavefront file. Without normals Gazebo would draw it white."""
        corners = self.vertices[np.array(self.faces)]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normal_of = [(index,) * 3 for index in range(len(self.faces))]
        if smooth:
            summed = np.zeros_like(self.vertices)
            np.add.at(summed, np.array(self.faces), normals[:, None])
            normals, normal_of = summed, self.faces
        lines = [f"v {x:.7f} {y:.7f} {z:.7f}" for x, y, z in self.vertices]
        lines += [f"vn {x:.5f} {y:.5f} {z:.5f}" for x, y, z in map(unit, normals)]
        lines += [
            "f " + " ".join(f"{v + 1}//{n + 1}" for v, n in zip(face, normal, strict=True))
            for face, normal in zip(self.faces, normal_of, strict=True)
        ]
        return "\n".join(lines) + "\n"


def torus(size: RingSize) -> Mesh:
    """The smooth ring that a camera sees; contact uses capsules, because it must be convex."""
    around, across = _RING_SEGMENTS
    tube = size.section / 2 * unit_circle(across)
    vertices = unit_circle(around)[:, None] * (size.radius + tube[:, :1]) + tube[:, 1:2] * UP

    def index(i: int, j: int) -> int:
        return i % around * across + j % across

    faces = [
        (index(i, j), *corners)
        for i in range(around)
        for j in range(across)
        for corners in [
            (index(i + 1, j), index(i + 1, j + 1)),
            (index(i + 1, j + 1), index(i, j + 1)),
        ]
    ]
    return Mesh(vertices.reshape(-1, 3), faces)


class Chain(NamedTuple):
    poses: list[tuple[float, ...]]
    """The x, y, z, roll, pitch and yaw of capsules that lie along their z axes."""
    length: float


def capsule_chain(size: RingSize) -> Chain:
    half = math.pi / _CAPSULES_PER_RING
    # The corners stand as far outside the ring's centre line as the middles stand inside it.
    middle = size.radius * 2 / (1 + 1 / math.cos(half))
    poses = [
        (middle * math.cos(angle), middle * math.sin(angle), 0.0, math.pi / 2, 0.0, angle)
        for angle in (2 * half * index for index in range(_CAPSULES_PER_RING))
    ]
    return Chain(list(poses), 2 * middle * math.tan(half))


def prism(bottom: Array, top: Array) -> Mesh:
    """The solid between two convex outlines, each anticlockwise seen from above."""
    count = len(bottom)
    faces = []
    for here in range(count):
        onward = (here + 1) % count
        faces += [(here, onward, count + onward), (here, count + onward, count + here)]
    for here in range(1, count - 1):
        faces += [(0, here + 1, here), (count, count + here, count + here + 1)]
    return Mesh(np.vstack([bottom, top]), faces)
