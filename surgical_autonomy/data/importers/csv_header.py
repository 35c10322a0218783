"""Finding and checking the header of a kinematics CSV."""

import csv
import difflib
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from surgical_autonomy.data.signals import POSE
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError

MAX_TITLE_LINES = 100
MAX_LINE_CHARACTERS = 100_000
UNITS = {
    "time": ("s", "sec", "seconds"),
    **{f"{arm}_{axis}": ("m", "meters", "metres") for arm in ARMS for axis in POSE[:3]},
    **{f"{arm}_{part}": () for arm in ARMS for part in POSE[3:]},
    **{f"{arm}_jaw": ("rad", "radians") for arm in ARMS},
    "label": (),
}
_WITH_UNIT = re.compile(r"(.*?)_?[(\[]([^()\[\]]*)[)\]]")
_ARM_COLUMN = re.compile(r"psm\d[ _.-]q?[xyzw]\b", re.IGNORECASE)


class Header(NamedTuple):
    line: int
    separator: str
    width: int
    columns: dict[str, int]
    """Where each column that we know stands."""
    ignored: list[str]


def names_an_arm(path: Path) -> bool:
    """Whether a file that nobody named seems meant as a kinematics CSV."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(_ARM_COLUMN.search(file.read(MAX_LINE_CHARACTERS).replace("\0", "")))


def read_header(path: Path, file: TextIO) -> Header:
    """Read up to and including the header, which titles or comments may precede."""
    lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS), "")
    near_miss = None
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
        if not _ARM_COLUMN.search(line):
            continue
        # numpy.savetxt puts "# " before the header.
        text = line.lstrip("# ").rstrip("\r\n")
        separator = max(",;\t|", key=text.count)
        separator = separator if separator in text else " "
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        try:
            header = _checked(f"{path}, line {number}", Header(number, separator, 0, {}, []), cells)
        except InputError as error:
            if near_miss is None or len(cells) > near_miss[0]:
                near_miss = len(cells), error
        else:
            return _past_units(path, file, header)
    if near_miss:
        raise near_miss[1]
    raise InputError(f"{path}: found no header row with time, psm1_x, psm1_y and so on")


def _checked(place: str, header: Header, cells: list[str]) -> Header:
    for index, cell in enumerate(cells):
        name, unit = re.sub(r"[\s.-]+", "_", cell.strip().lower()), None
        if match := _WITH_UNIT.fullmatch(name):
            name, unit = match.groups()
        if name not in UNITS:
            header.ignored.extend([cell.strip()] if name else [])
        elif name in header.columns:
            raise InputError(f"{place}: there are two columns '{name}'")
        else:
            _check_unit(place, name, unit)
            header.columns[name] = index
    arms = [arm for arm in ARMS if any(name.startswith(arm) for name in header.columns)]
    for name in ("time", *(f"{arm}_{part}" for arm in arms or ARMS[:1] for part in POSE)):
        if name not in header.columns:
            near = difflib.get_close_matches(name, header.ignored, n=1)
            hint = f"; rename '{near[0]}' if that is it" if near else ""
            raise InputError(f"{place}: no column '{name}'{hint}")
    return header._replace(width=len(cells))


def _past_units(path: Path, file: TextIO, header: Header) -> Header:
    """Check and pass over a row of units under the header, if there is one."""
    position, line = file.tell(), file.readline(MAX_LINE_CHARACTERS)
    if re.search(r"\d", line) or line.count(header.separator) != header.width - 1:
        file.seek(position)
        return header
    cells = line.lower().split(header.separator)
    for name, index in header.columns.items():
        unit = cells[index].strip('#"()[]- \n')
        _check_unit(f"{path}, line {header.line + 1}", name, unit)
    return header._replace(line=header.line + 1)


def _check_unit(place: str, name: str, unit: str | None) -> None:
    if unit and UNITS[name] and unit not in UNITS[name]:
        raise InputError(f"{place}: {name} must be in {UNITS[name][-1]}, not '{unit}'")
