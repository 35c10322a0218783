"""Finds a robot profile and those that it extends.

The launch file reads profiles in the system's Python, so this needs nothing but PyYAML.
"""

from importlib import resources
from pathlib import Path

import yaml

from surgical_autonomy.task.errors import InputError

_MAX_PROFILES = 10
_MAX_BYTES = 1_000_000


def profile_chain(robot: str) -> list[tuple[Path, dict[str, str]]]:
    """Each file with its top-level words, from the one that extends nothing to `robot` itself."""
    folder = Path(str(resources.files("surgical_autonomy")), "config", "robots")
    packaged = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    chain: list[tuple[Path, dict[str, str]]] = []
    beside = Path()
    while robot:
        path = packaged.get(robot.lower(), beside / robot)
        if not path.is_file():
            known = ", ".join(packaged)
            raise InputError(f"'{robot}' is neither a file nor a robot; expected one of: {known}")
        if len(chain) == _MAX_PROFILES:
            raise InputError(f"{path}: extends itself, or over {_MAX_PROFILES} other profiles")
        chain.insert(0, (path, words := _top_level_words(path)))
        robot, beside = words.get("extends", ""), path.parent
    return chain


def _top_level_words(path: Path) -> dict[str, str]:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {_MAX_BYTES:,} bytes")
    try:
        with path.open("rb") as file:
            root = yaml.compose(file, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    return {
        key.value.strip().lower(): "" if value.tag.endswith(":null") else value.value
        for key, value in (root.value if isinstance(root, yaml.MappingNode) else ())
        if isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode)
    }
