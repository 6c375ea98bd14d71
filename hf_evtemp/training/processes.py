"""Several processes, as `accelerate launch` starts them.

Only the main one runs a recipe, so data is read, cached, validated and saved once. The others wait for it to
send them a function to call: their part of a training, or whole trainings of their own.
"""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object, parse_flag_from_env

from ..errors import EvtempError

logger = logging.getLogger(__name__)

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_LONGEST_WAIT = timedelta(days=30)  # the main process may label, parse or train alone for hours


@dataclass
class _Team:
    led: bool = False  # a recipe is running
    busy: bool = False  # the others are not waiting for a call


_team = _Team()


def process_state() -> PartialState:
    # Unless it is told to use the CPU, Accelerate leaves processes without a GPU unaware of each other.
    cpu = parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.accelerator.is_available()
    return PartialState(cpu=cpu, timeout=_LONGEST_WAIT)


def available_processes() -> int:
    """How many can work on the next task: this one, and those that wait for a call."""
    return process_state().num_processes if _team.led and not _team.busy else 1


def from_main(value: Any = None) -> Any:
    """The main process's value, in every process."""
    return broadcast_object_list([value])[0]


def lead(work: Callable[[], None]) -> None:
    """Do `work` in the main process. The others answer its calls, and return when it is done."""
    state = process_state()
    if _team.led:
        work()
    elif state.num_processes == 1:
        # The launcher sets the first always, and the second when it is asked for several processes.
        if "ACCELERATE_USE_CPU" in os.environ and "MASTER_ADDR" in os.environ and "WORLD_SIZE" not in os.environ:
            logger.warning(
                "accelerate launch started only one process. For several, also on a CPU, give it --multi_gpu and no "
                "--cpu; ACCELERATE_USE_CPU=true leaves a GPU unused"
            )
        work()
    elif state.is_main_process:
        _lead(work)
    else:
        while isinstance(message := from_main(), tuple):
            message[0](*message[1:])
        if message is not None:
            # The launcher stops the rest when one process fails, so each must be able to say why.
            raise EvtempError(message)


def _lead(work: Callable[[], None]) -> None:
    _team.led = True
    try:
        work()
    except (EvtempError, OSError) as error:
        if not _team.busy:
            from_main(str(error))
        raise
    else:
        from_main(None)
    finally:
        _team.led = _team.busy = False


@contextmanager
def others_calling(function: Callable[..., object], *arguments: Any) -> Iterator[None]:
    """While the body runs here, each waiting process calls `function` on a copy of the arguments."""
    if available_processes() == 1:
        yield
        return
    from_main((function, *arguments))
    _team.busy = True
    yield
    _team.busy = False  # not after an error, which leaves them in mid-task


def share_out(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`function` of each item, in order. Each item goes to one process, which works on it alone."""
    if available_processes() == 1:
        return list(map(function, items))
    with others_calling(_do_share, function, items):
        return _do_share(function, items)


def _do_share(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    state = process_state()
    own = range(state.process_index, len(items), state.num_processes)
    results = dict(gather_object([(index, function(items[index])) for index in own]))
    return [results[index] for index in range(len(items))]
