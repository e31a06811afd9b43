"""Silencing warnings in a way that is safe in threads.

Python has one list of warning filters for all threads. `warnings.catch_warnings` saves that list
and puts it back, so two threads that overlap can put back each other's temporary filters.
scikit-learn uses it in many places.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_lock = threading.Lock()
_saved: list[list] = []  # one entry for each block that is open, in any thread
_silenced: ContextVar[tuple[type[Warning], ...]] = ContextVar("silenced", default=())


@contextmanager
def filters_restored() -> Iterator[None]:
    """Leave the warning filters as the first of any overlapping blocks found them."""
    with _lock:
        _saved.append([] if _saved else list(warnings.filters))
    try:
        yield
    finally:
        with _lock:
            filters = _saved.pop()
            if not _saved:
                warnings.filters = filters


class _AsksThisThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return issubclass(category, _silenced.get())


class _Silenced(Warning, metaclass=_AsksThisThread):
    """A category that holds whatever the current thread has silenced, and so nothing in others."""


@contextmanager
def quietly(*categories: type[Warning]) -> Iterator[None]:
    """Ignore these categories of warning, by default UserWarning, in the current thread only.

    scikit-learn's ConvergenceWarning is a UserWarning.

    >>> with quietly():
    ...     warnings.warn("nobody hears this")
    """
    token = _silenced.set(_silenced.get() + (categories or (UserWarning,)))
    try:
        with filters_restored():
            warnings.simplefilter("ignore", _Silenced)
            yield
    finally:
        _silenced.reset(token)
