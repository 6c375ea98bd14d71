"""Errors that are the user's to fix. The command prints them as one line."""

import importlib
from os import PathLike
from types import ModuleType


class EvtempError(ValueError):
    """Bad input, settings or model name."""


class InputError(EvtempError):
    """A fault at a known place in a file."""

    def __init__(self, path: str | PathLike[str], line: int | None, message: str) -> None:
        super().__init__(path, line, message)

    def __str__(self) -> str:
        path, line, message = self.args
        return f"{path}:{line}: {message}" if line else f"{path}: {message}"


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise EvtempError(
            f"{module} is missing: install the '{extra}' extra (pip install \".[{extra}]\" in a clone)"
        ) from error
