"""The message types that bags are written and read with."""

import re
from functools import cache
from importlib import resources

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

_TYPE_NAME = re.compile(r"\w+(/\w+)+", re.ASCII)


@cache
def typestore() -> Typestore:
    """The standard messages of ROS 2 Jazzy, and our own."""
    store = get_typestore(Stores.ROS2_JAZZY)
    own = {}
    for file in resources.files("surgical_autonomy").joinpath("message_definitions").iterdir():
        if file.name.endswith(".msg"):
            name = f"surgical_autonomy/msg/{file.name.removesuffix('.msg')}"
            own.update(get_types_from_msg(file.read_text("utf-8"), name))
    store.register(own)
    return store


@cache
def typestore_from(msgtype: str, definition: str) -> Typestore:
    """A type as a bag defines it, which may differ from the type of that name today."""
    types = get_types_from_msg(definition, msgtype)
    # rosbags turns these names into Python source, so nothing but plain names may pass.
    for name, (constants, fields) in types.items():
        members = [str(member[0]) for member in (*constants, *fields)]
        if not _TYPE_NAME.fullmatch(name) or not all(map(str.isidentifier, members)):
            raise ValueError(f"the definition of {name!r} has a name that ROS does not allow")
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    return store
