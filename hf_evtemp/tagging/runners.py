"""Where a job's shards run: in this process, in several, or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain
from typing import Any, Protocol, TypeVar

from ..errors import EvtempError, require
from .cores import available_cores
from .inputs import RECORD_CHARACTERS
from .shards import Shard, Work
from .source import forget_tagger
from .workers import in_order, process_pool

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_PROCESS_CHARACTERS = 400_000  # of input for each process, which repay its start
_CONNECT_SECONDS = 10


class Runner(Protocol):
    def __call__(
        self, function: Callable[[Work, Shard], Result], work: Work, shards: Iterable[Shard]
    ) -> Iterator[tuple[Shard, Result]]:
        """Each shard with its result, in order."""
        ...


@contextmanager
def local_runner(config: Mapping[str, Any]) -> Iterator[Runner]:
    """Processes start only when there is enough for them to do, and then serve the whole job."""
    pool, processes = None, 1

    def run(function: Any, work: Work, shards: Iterable[Shard]) -> Iterator[tuple[Shard, Any]]:
        nonlocal pool, processes
        if pool is None:
            processes, shards = _worthwhile_processes(work, config, iter(shards))
            pool = stack.enter_context(process_pool(processes)) if processes > 1 else None
        if pool is None:
            yield from ((shard, function(work, shard)) for shard in shards)
            return
        threads = (work.source.workers or available_cores()) // processes
        work = replace(work, source=replace(work.source, workers=threads))
        yield from in_order(shards, lambda shard: pool.submit(function, work, shard), lambda: 3 * processes)

    with ExitStack() as stack:
        stack.callback(forget_tagger)
        yield run


def _worthwhile_processes(
    work: Work, config: Mapping[str, Any], shards: Iterator[Shard]
) -> tuple[int, Iterator[Shard]]:
    """Looks ahead, and so gives the shards back."""
    seen: list[Shard] = []
    characters, most = 0, None
    for shard in shards:
        seen.append(shard)
        characters += shard.characters + RECORD_CHARACTERS * len(shard.records)
        if (worthwhile := min(len(seen), characters // _PROCESS_CHARACTERS)) > 1:
            most = most or work.source.processes(config)
            if worthwhile >= most:
                break
    return min(worthwhile, most) if most else 1, chain(iter(seen), shards)


@contextmanager
def cluster_runner(address: str) -> Iterator[Runner]:
    """Records and results travel with the tasks, so the workers need not see the input or the output."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise EvtempError(f"no Dask scheduler answers at {address!r}; give one such as tcp://HOST:8786") from None

    def run(function: Any, work: Work, shards: Iterable[Shard]) -> Iterator[tuple[Shard, Any]]:
        def submit(shard: Shard) -> Any:
            return client.submit(function, one_core, shard, pure=False, priority=-shard.number)

        def window() -> int:  # workers come and go
            return work.source.workers or 3 * max(2, sum(client.nthreads().values()))

        one_core = replace(work, source=replace(work.source, workers=1))
        if not client.nthreads():
            logger.info("waiting for the cluster's first worker")
        return in_order(shards, submit, window)

    def has_no_traceback(record: logging.LogRecord) -> bool:  # Dask logs one when it loses the scheduler
        return not record.exc_info

    logging.getLogger("distributed.client").addFilter(has_no_traceback)
    try:
        installed = [client.run_on_scheduler(find_spec, "hf_evtemp"), *client.run(find_spec, "hf_evtemp").values()]
        if not all(installed):
            raise EvtempError(f"install hf_evtemp on the scheduler at {address} and on each of its workers")
        yield run
    except distributed.KilledWorker:
        raise EvtempError("one shard has killed several of the cluster's workers; their logs say why") from None
    except (CancelledError, distributed.comm.CommClosedError, distributed.client.ClosedClientError):
        raise EvtempError(f"lost the Dask scheduler at {address}") from None
    finally:
        client.close()
        logging.getLogger("distributed.client").removeFilter(has_no_traceback)
