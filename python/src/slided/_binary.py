"""Finds the `slided` program that was installed with this package."""

import contextlib
import os
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from ._errors import UnavailableError

_NAME = "slided.exe" if os.name == "nt" else "slided"


def find_binary() -> Path:
    """PATH is not searched: it may lack this environment, or hold another version."""
    for path in _candidates():
        if path.is_file():
            return path
    raise UnavailableError("the slided program is missing: install the package again")


def find_version() -> str:
    try:
        return metadata.version("slided")
    except metadata.PackageNotFoundError:
        # The sources are on the path without having been installed.
        return "0+unknown"


def _candidates() -> Iterator[Path]:
    # `pip install --target` moves the program after it has recorded its place.
    yield Path(__file__).parent.parent / "bin" / _NAME
    with contextlib.suppress(metadata.PackageNotFoundError):
        for file in metadata.files("slided") or ():
            if file.name == _NAME:
                yield Path(str(file.locate()))
    yield Path(sysconfig.get_path("scripts")) / _NAME
