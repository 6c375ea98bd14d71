"""Dispatch to a subcommand, and turn the user's errors into one line."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..errors import EvtempError
from . import convert, demo, evaluate, explain, push, tag, train

_COMMANDS = {
    "tag": tag,
    "evaluate": evaluate,
    "convert": convert,
    "train": train,
    "explain": explain,
    "push": push,
    "demo": demo,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="evtemp", description="Find the events in news text, and say when they happen.")
    parser.add_argument("--version", action="version", version=f"evtemp {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("evtemp: %(message)s"))
    logger = logging.getLogger("hf_evtemp")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except EvtempError as error:
        logger.error("error: %s", error)
        return 1
    except OSError as error:
        logger.error("error: %s", f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
