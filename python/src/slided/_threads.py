"""An ordered, lazy map over a few threads."""

import collections
import os
import queue
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from typing import TypeVar

from ._errors import SlidedError
from ._http import Cancellation

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items read ahead for each thread, so that one slow item does not leave the others idle.
_READ_AHEAD = 16


def map_in_order(
    function: Callable[[Item, Cancellation], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Errors, also those of `items`, are raised after the results that come before them.

    ThreadPoolExecutor will not do: it waits for its threads when the interpreter exits, and a
    search that nobody reads may never end.
    """
    tasks: queue.SimpleQueue[tuple[Item, Future[Result]] | None] = queue.SimpleQueue()
    pending: collections.deque[Future[Result]] = collections.deque()
    cancellation, pid, started = Cancellation(), os.getpid(), 0

    def work() -> None:
        while (task := tasks.get()) is not None and not cancellation.requested.is_set():
            item, future = task
            try:
                future.set_result(function(item, cancellation))
            except Exception as error:
                future.set_exception(error)

    def next_result() -> Result:
        if os.getpid() != pid:
            raise SlidedError("a batch cannot be read in a process that was forked from its own")
        return pending.popleft().result()

    source = iter(items)
    try:
        while True:
            future: Future[Result] = Future()
            try:
                item = next(source)
            except StopIteration:
                break
            except Exception as error:
                future.set_exception(error)
                pending.append(future)
                break
            pending.append(future)
            tasks.put((item, future))
            if started < threads:
                started += 1
                threading.Thread(target=work, name="slided", daemon=True).start()
            while pending and (len(pending) >= threads * _READ_AHEAD or pending[0].done()):
                yield next_result()
        while pending:
            yield next_result()
    finally:
        # A forked child shares the sockets, and must not end its parent's calls.
        if os.getpid() == pid:
            cancellation.cancel()
            for _ in range(started):
                tasks.put(None)
