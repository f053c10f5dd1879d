"""Turns Python values into a command's arguments."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeAlias

from . import _frames
from ._frames import Frame, Library

File: TypeAlias = "str | os.PathLike[str] | Frame"
Files: TypeAlias = "File | Sequence[File]"
Option: TypeAlias = "Files | bool | float | datetime | timedelta | Sequence[int] | Mapping[str, str] | None"


class Arguments:
    """Frames become files in `scratch`, named after the keyword that gave them."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self.libraries: list[Library] = []

    def options(self, options: Mapping[str, Any]) -> Iterator[str]:
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if value is True:
                yield flag
            elif value is not None and value is not False:
                # With the equals sign, a value that begins with a hyphen is still a value.
                yield from (f"{flag}={text}" for text in self.values(name, value))

    def values(self, name: str, value: Any) -> Iterator[str]:
        if library := _frames.library_of(value):
            self.libraries.append(library)
            yield str(_frames.write(value, self._scratch / f"{name}-{len(self.libraries)}"))
        elif isinstance(value, str | os.PathLike):
            yield os.path.expanduser(os.fsdecode(value))
        elif isinstance(value, timedelta):
            yield str(value.total_seconds())
        elif isinstance(value, Mapping):
            yield from (f"{ours}={theirs}" for ours, theirs in value.items())
        elif hasattr(value, "__iter__"):
            for item in value:
                yield from self.values(name, item)
        else:
            yield str(value)
