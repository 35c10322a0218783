"""The definition of any installed message type, in the form that a bag stores."""

import re
from pathlib import Path

from ament_index_python.packages import get_package_share_directory

_FIELD_TYPE = re.compile(r"^[ \t]*(?:(\w+)/(?:msg/)?)?([A-Z]\w*)(?:\[.*?\])?[ \t]+\w", re.MULTILINE)
_SEPARATOR = "=" * 80


def definition_of(msgtype: str) -> str:
    """The type's `.msg` text, followed by that of each type that it uses."""
    package, _, name = msgtype.split("/")
    types = [(package, name)]
    texts: list[str] = []
    for package, name in types:
        text = Path(get_package_share_directory(package), "msg", f"{name}.msg").read_text("utf-8")
        texts.append(f"{_SEPARATOR}\nMSG: {package}/{name}\n{text}" if texts else text)
        for used_package, used_name in _FIELD_TYPE.findall(text):
            if (used := (used_package or package, used_name)) not in types:
                types.append(used)
    return "\n".join(texts)
