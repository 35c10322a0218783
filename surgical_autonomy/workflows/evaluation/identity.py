"""Digests of all that decides an episode, so that only like results are ever mixed."""

import functools
import hashlib
from importlib import metadata, resources
from pathlib import Path

import pydantic_core

_PARTS = "control data messages motion perception planning sim task workflows"
_LIBRARIES = "clingo mujoco numpy opencv-python opencv-python-headless ruckig scipy"


def digest(*values: object) -> str:
    """Of dataclasses, models, arrays and plain values."""
    text = pydantic_core.to_json(values, bytes_mode="hex", fallback=lambda array: array.tolist())
    return hashlib.sha256(text).hexdigest()[:32]


@functools.cache
def software() -> dict[str, str]:
    """A digest of our own code and data, and the versions of the libraries that episodes use."""
    root, ours = Path(str(resources.files("surgical_autonomy"))), hashlib.sha256()
    for part in _PARTS.split():
        for path in sorted((root / part).rglob("[!.]*")):
            if path.is_file() and "__pycache__" not in path.relative_to(root).parts:
                ours.update(bytes(path.relative_to(root)) + path.read_bytes())
    # The first on the path is the one that is imported.
    versions = {
        name: each.version
        for name in _LIBRARIES.split()
        for each in [*metadata.distributions(name=name)][:1]
    }
    return {"surgical_autonomy": ours.hexdigest()[:12], **versions}
