"""Reports how far a long load or save has come."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = bool | Callable[[int, int], object]  # a line on stderr, or a function of (done, total)
Advance = Callable[[int], None]  # takes the bytes done since its last call


@contextmanager
def reporting(progress: Progress, name: str, total: int) -> Iterator[Advance]:
    """Gives the function to call after each piece of the work, from any thread."""
    done = 0
    lock = threading.Lock()

    def advance(size: int) -> None:
        nonlocal done
        if not progress or size == 0:
            return
        with lock:
            done += size
            if callable(progress):
                progress(done, total)
            else:
                line = f"{name}: {100 * done // total}% of {total / 1e6:,.1f} MB"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if done and not callable(progress):
            print(file=sys.stderr)
