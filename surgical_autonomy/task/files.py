"""Users' text files. YAML is read with errors that name the file, the line and the cause."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
import yaml

from surgical_autonomy.task.errors import InputError

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20

Place = tuple[str | int, ...]
ModelT = TypeVar("ModelT", bound=pydantic.BaseModel)


def packaged(name: str) -> Path:
    """The path of a file in the package's `config` folder."""
    return Path(str(resources.files("surgical_autonomy")), "config", name)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint for an unknown word: the nearest known one, or else all of them."""
    names = list(known)
    near = difflib.get_close_matches(word, names, n=1)
    return f"did you mean '{near[0]}'?" if near else f"expected one of: {', '.join(names)}"


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The text of a small UTF-8 file."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def write_whole(files: Mapping[Path, Iterable[str]]) -> None:
    """Write text files. Earlier ones stay as they are unless all the new ones could be written."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in files}
    try:
        for path, draft in drafts.items():
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(files[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def overlay(defaults: Any, changes: Any) -> Any:
    """Nested mappings, with one laid over the other."""
    if not (isinstance(defaults, dict) and isinstance(changes, dict)):
        return changes
    return defaults | {key: overlay(defaults.get(key), value) for key, value in changes.items()}


def _as_name(text: str) -> str:
    name = text.strip().lower()
    # Names become constants of a logic program, so nothing else may pass.
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name) or name == "not":
        raise ValueError(f"'{text}' is not a name: use a letter, then letters, digits or _")
    return name


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number, not yes or no")
    return value


Name = Annotated[str, pydantic.AfterValidator(_as_name)]
Number = Annotated[float, pydantic.BeforeValidator(_not_boolean)]
Positive = Annotated[Number, pydantic.Field(gt=0)]
Pixels = Annotated[int, pydantic.Field(ge=64, le=4096)]
Topic = Annotated[str, pydantic.Field(pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")]


class Model(pydantic.BaseModel):
    """Base of everything read from a file: frozen, finite, and with no unknown keys."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, Mapping) else ():
            if key not in cls.model_fields:
                raise FieldError((key,), f"unknown key; {suggestion(str(key), cls.model_fields)}")
        return data


class VersionedModel(Model):
    """A whole file. One without a `version` is version 1."""

    version: int = 1

    @pydantic.field_validator("version")
    @classmethod
    def _refuse_other_versions(cls, version: int) -> int:
        if version != 1:
            raise ValueError(f"this release reads version 1, not {version}")
        return version


class FieldError(ValueError):
    """Raised by a validator to blame one entry of the model that it checks."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


@dataclass(frozen=True)
class Document:
    """A YAML mapping with lower-case keys, and the line that each entry stands on."""

    source: str
    data: dict[str, Any]
    lines: dict[Place, int]

    @classmethod
    def read(cls, path: Path) -> "Document":
        return cls.parse(read_text(path), str(path))

    @classmethod
    def parse(cls, text: str, source: str) -> "Document":
        document = cls(source, {}, {})
        try:
            root = yaml.compose(text, yaml.SafeLoader)
            if not isinstance(root, yaml.MappingNode):
                raise InputError(f"{source}: expected lines of the form 'key: value'")
            document.data.update(document._convert(root, ()))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(f"{source}, line {line}: not valid YAML: {error.problem}") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise InputError(f"{source}: not valid YAML: {error}") from error
        return document

    def validate(self, model: type[ModelT], context: object = None) -> ModelT:
        try:
            return model.model_validate(self.data, context=context)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            cause = first.get("ctx", {}).get("error")
            place = tuple(part for part in first["loc"] if part != "[key]")
            place += cause.place if isinstance(cause, FieldError) else ()
            shown = "" if isinstance(first["input"], dict) else f", not {first['input']!r}"
            raise self.error(place, str(cause or first["msg"].lower() + shown)) from error

    def error(self, place: Place, cause: str) -> InputError:
        """An error about the entry at `place`."""
        known = (place[:length] for length in range(len(place), 0, -1))
        line = next((f", line {self.lines[part]}" for part in known if part in self.lines), "")
        entry = f"{'.'.join(map(str, place))}: " if place else ""
        return InputError(f"{self.source}{line}: {entry}{cause}")

    def _convert(self, node: yaml.Node, place: Place) -> Any:
        # Aliases can make a small file expand without end.
        if len(self.lines) > MAX_VALUES or len(place) > MAX_DEPTH:
            raise self.error((), f"more than {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        self.lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*place, i)) for i, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            try:
                return yaml.constructor.SafeConstructor().construct_object(node)
            except ValueError as error:
                raise self.error(place, str(error)) from error
        mapping = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self.error(place, "a key must be one word")
            key = key_node.value.strip().lower()
            first_line = self.lines.get((*place, key))
            self.lines[(*place, key)] = key_node.start_mark.line + 1
            if key in mapping:
                raise self.error((*place, key), f"repeated key, first given on line {first_line}")
            mapping[key] = self._convert(value_node, (*place, key))
        return mapping
