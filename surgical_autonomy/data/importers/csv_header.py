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
    **{f"{arm}_{axis}": ("m", "metres", "meters") for arm in ARMS for axis in POSE[:3]},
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
            return _checked(f"{path}, line {number}", Header(number, separator, 0, {}, []), cells)
        except InputError as error:
            if near_miss is None or len(cells) > near_miss[0]:
                near_miss = len(cells), error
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
        elif unit and UNITS[name] and unit not in UNITS[name]:
            raise InputError(f"{place}: {name} must be in {UNITS[name][-1]}, not '{unit}'")
        else:
            header.columns[name] = index
    arms = [arm for arm in ARMS if any(name.startswith(arm) for name in header.columns)]
    for name in ("time", *(f"{arm}_{part}" for arm in arms or ARMS[:1] for part in POSE)):
        if name not in header.columns:
            near = difflib.get_close_matches(name, header.ignored, n=1)
            hint = f"; rename '{near[0]}' if that is it" if near else ""
            raise InputError(f"{place}: no column '{name}'{hint}")
    return header._replace(width=len(cells))
