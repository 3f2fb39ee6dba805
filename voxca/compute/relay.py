"""Lets another thread step a `gl` world, by passing its OpenGL calls to the thread that owns the context.

A `connected` thread saves up its calls until it needs an answer. The owner makes them in `serve`, and can
draw a frame between any two. On any other thread, a function marked `now` or `later` is simply called.
"""

import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, ParamSpec, TypeVar

import numpy as np

from voxca.compute import compiler, context

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_MOST_COPIED = 1 << 20
"""Bytes. A call with a larger array is made at once."""
_SLOW = 0.025
"""Seconds. While batches take longer, each call is waited for, or a frame would queue behind them all."""
_SLOW_FOR = 2.0


class _Batch:
    def __init__(self) -> None:
        self.calls: deque[Callable[[], Any]] = deque()
        self.seconds = 0.0
        self.answer: SimpleQueue[tuple[Any, Exception | None]] = SimpleQueue()


class _Caller(threading.local):
    batch: _Batch | None = None


_caller = _Caller()
_sent: SimpleQueue[_Batch | None] = SimpleQueue()
_slow_until = 0.0


def is_connected() -> bool:
    return _caller.batch is not None


@contextmanager
def connected() -> Iterator[None]:
    """Relays this thread's calls. All have been made by the end."""
    _caller.batch = batch = _Batch()
    try:
        yield
    finally:
        _caller.batch = None
        if batch.calls:
            _send(batch)


def now(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Marks a function whose caller needs its result, or its error."""

    @functools.wraps(function)
    def relayed(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        if (batch := _caller.batch) is None:
            return function(*arguments, **options)
        batch.calls.append(functools.partial(function, *arguments, **options))
        return _send(batch)

    return relayed


def later(function: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    """Marks a function whose caller need not wait. Arrays are copied, and the next `now` raises any error."""

    def relayed(*arguments: Any, **options: Any) -> None:
        if (batch := _caller.batch) is None:
            function(*arguments, **options)
        elif any(isinstance(each, np.ndarray) and each.nbytes > _MOST_COPIED for each in arguments):
            now(function)(*arguments, **options)
        else:
            kept: Any = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
            batch.calls.append(functools.partial(function, *kept, **options))

    return relayed


def wake_when_done(work: Future[Any]) -> None:
    """Makes `serve` notice its end at once."""
    work.add_done_callback(lambda _: _sent.put(None))


def serve(work: Future[Any], seconds: float) -> None:
    """On the owner's thread: makes every thread's calls, until `work` is done or this long has passed."""
    deadline = time.perf_counter() + seconds
    while not work.done():
        try:
            batch = _sent.get(timeout=max(deadline - time.perf_counter(), 0))
        except Empty:
            return
        if batch is not None:
            _make_calls(batch, deadline)
            if time.perf_counter() > deadline:
                return


def _send(batch: _Batch) -> Any:
    batch.seconds = 0
    _sent.put(batch)
    result, error = batch.answer.get()
    if error is not None:
        raise error
    return result


def _make_calls(batch: _Batch, deadline: float) -> None:
    """At least one. What is left of the batch goes back into the queue."""
    global _slow_until
    ctx, began = context.current(), time.perf_counter()
    try:
        with compiler.not_waiting():
            while True:
                result = batch.calls[0]()
                if began < _slow_until:
                    ctx.finish()
                batch.calls.popleft()
                if not batch.calls or time.perf_counter() > deadline:
                    break
    except compiler.StillCompiling as pending:
        pending.compiled.add_done_callback(lambda _: _sent.put(batch))
        return
    except Exception as error:
        batch.calls.clear()
        batch.answer.put((None, error))
        return
    batch.seconds += time.perf_counter() - began
    if batch.seconds > _SLOW:
        _slow_until = time.perf_counter() + _SLOW_FOR
    if batch.calls:
        _sent.put(batch)
    else:
        batch.answer.put((result, None))
