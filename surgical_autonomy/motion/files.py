"""Our safetensors files: arrays under a versioned header, written whole or not at all."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pydantic
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from surgical_autonomy.motion.errors import MotionError

VERSION = 1
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


class Header(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


HeaderT = TypeVar("HeaderT", bound=Header)


def to_bytes(kind: str, header: Header, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    # One entry, because safetensors writes several in no fixed order.
    entry = json.dumps({"kind": kind, "version": VERSION, **header.model_dump()})
    return save({name: np.ascontiguousarray(a) for name, a in arrays.items()}, {"motion": entry})


def write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise MotionError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def kind_of(path: Path) -> str | None:
    try:
        with safe_open(path, "numpy") as file:
            return str(json.loads(file.metadata()["motion"])["kind"])
    except (OSError, SafetensorError, LookupError, TypeError, ValueError):
        return None


def read(path: Path, kind: str, header: type[HeaderT]) -> tuple[HeaderT, dict[str, NDArray[Any]]]:
    if not path.is_file():
        raise MotionError(f"{path}: no such file")
    try:
        with safe_open(path, "numpy") as file:
            entry = dict(json.loads((file.metadata() or {}).get("motion", "{}")))
            if (found := entry.pop("kind", "file of some other kind")) != kind:
                raise MotionError(f"{path}: expected a motion {kind}, not a {found}")
            if (version := entry.pop("version", None)) != VERSION:
                raise MotionError(f"{path}: this release reads version {VERSION}, not {version}")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise MotionError(f"{path}: damaged: it holds values that are not numbers")
        return header.model_validate(entry), arrays
    except MotionError:
        raise
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise MotionError(f"{path}: damaged: {place}: {first['msg'].lower()}") from error
    except (OSError, SafetensorError, TypeError, ValueError) as error:
        raise MotionError(f"{path}: damaged, or not a motion {kind}: {error}") from error


def check_shapes(
    path: Path, arrays: Mapping[str, NDArray[Any]], shapes: Mapping[str, tuple[int, ...]]
) -> None:
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape:
            raise MotionError(f"{path}: damaged: expected an array '{name}' of shape {shape}")
