"""Run tasks in other processes, a few at a time, and take their results in order."""

import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from ..errors import EvtempError

Task = TypeVar("Task")
Result = TypeVar("Result", covariant=True)

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


class Pending(Protocol[Result]):
    """A future, of this machine or of a cluster."""

    def done(self) -> bool: ...

    def result(self) -> Result: ...


def in_order(
    tasks: Iterable[Task], submit: Callable[[Task], Pending[Result]], window: Callable[[], int]
) -> Iterator[tuple[Task, Result]]:
    """At most `window()` tasks are under way, so that memory stays flat."""
    pending: deque[tuple[Task, Pending[Result]]] = deque()
    remaining = iter(tasks)
    while True:
        try:
            task = next(remaining)
        except (StopIteration, EvtempError, OSError) as end:  # the tasks before a fault still get their results
            yield from ((task, future.result()) for task, future in pending)
            if isinstance(end, StopIteration):
                return
            raise
        pending.append((task, submit(task)))
        while pending and (pending[0][1].done() or len(pending) >= window()):
            task, future = pending.popleft()
            yield task, future.result()


@contextmanager
def process_pool(processes: int) -> Iterator[Any]:
    """Its processes neither fork this one nor import its main script, and do not outlive it."""
    from loky import BrokenProcessPool, ProcessPoolExecutor

    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")  # as after a very long document
    _start_quiet_tracker()
    limits = dict.fromkeys(_THREAD_LIMITS, "1")
    pool = ProcessPoolExecutor(processes, initializer=_follow_parent, initargs=(os.getpid(),), env=limits)
    closed = threading.Event()
    threading.Thread(target=_end_half_sent_result, args=(pool, closed), daemon=True).start()
    try:
        with _interrupts_held():  # processes inherit this, so that Ctrl-C is ours alone to handle
            pool.submit(int)
        yield pool
    except BrokenProcessPool:
        raise EvtempError(
            "a worker was killed, perhaps for want of memory; run the same command with fewer --workers"
        ) from None
    finally:
        pool.shutdown(kill_workers=True)
        closed.set()


def _end_half_sent_result(pool: Any, closed: threading.Event) -> None:
    """A worker killed while it sends a result leaves loky reading for ever, until the pipe has no writer left."""
    from multiprocessing.connection import wait

    workers, results = pool._processes, pool._result_queue
    dead: list[Any] = []
    while not closed.wait(1):
        if any(worker.pid in workers for worker in dead):  # else loky has seen the death for itself
            for worker in list(workers.values()):
                worker.terminate()
            results._writer.close()
            return
        dead = [worker for worker in list(workers.values()) if wait([worker.sentinel], 0)]


def _start_quiet_tracker() -> None:
    """After `kill -9` that process frees the pool's semaphores, and would warn about a leak that it has prevented."""
    from loky.backend.resource_tracker import ensure_running

    sys.warnoptions.append("ignore:resource_tracker")  # it starts with this interpreter's -W options
    try:
        ensure_running()
    finally:
        sys.warnoptions.pop()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # else it would start with the first process, and let interrupts in again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
