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
        self.path, self.line = path, line
        # One printable line, whatever value it quotes. Its end says what to do.
        short = message if len(message) <= 1000 else f"{message[:800]} … {message[-200:]}"
        self.reason = "".join(c if c.isprintable() else repr(c)[1:-1] for c in short)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.reason}" if self.line else f"{self.path}: {self.reason}"


def counted(number: int, noun: str) -> str:
    """For a message: "1 event", "1,200 events"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise EvtempError(
            f"{module} is missing: install the '{extra}' extra (pip install \".[{extra}]\" in a clone)"
        ) from error
