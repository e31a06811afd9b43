"""A private copy of a notebook's function, with the variables and helpers that it reads.

A function looks its globals up when it is called, so an explorer would follow whatever a later
cell did to `X`. `copy.deepcopy` leaves functions as they are, unless its memo names a copy. So
we walk from the function to all that it reads, put a twin of each notebook function in the memo,
and let `deepcopy` do the rest.
"""

import dis
import gc
from abc import ABCMeta
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache, lru_cache, partial
from inspect import getattr_static
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

T = TypeVar("T")
CachedFunction: Any = type(cache(len))


def snapshot(value: T) -> T:
    """A deep copy in which the notebook's functions read copies of today's variables."""
    return _Copier().copy(value)


class _Copier:
    def __init__(self) -> None:
        self.memo: dict[int, Any] = {}  # from an original's id to its copy, as deepcopy keeps it
        self.seen: dict[int, Any] = {}
        self.later: list[tuple[Callable[[Any], None], Any]] = []  # (store a copy, of this)

    def copy(self, value: T) -> T:
        self.visit(value)
        for store, original in self.later:
            store(self.copied(original))
        return self.copied(value)

    def copied(self, value: T) -> T:
        before = len(self.memo)
        try:
            return deepcopy(value, self.memo)
        except Exception:  # an open file, a factorisation and the like can only be shared
            for half_made in list(self.memo)[before:]:
                del self.memo[half_made]
            return value

    def visit(self, start: object) -> None:
        """Make a twin of every notebook function and class that `start` leads to."""
        waiting = [start]
        while waiting:
            item = waiting.pop()
            if id(item) in self.seen:
                continue
            self.seen[id(item)] = item
            known = len(self.later)
            if isinstance(item, ModuleType):
                self.memo[id(item)] = item
            elif isinstance(item, FunctionType | MethodType | CachedFunction | type):
                self.twin(item)
            else:
                waiting += gc.get_referents(item)
            waiting += [original for _, original in self.later[known:]]

    def twin(self, item: Any) -> Any:
        if id(item) not in self.memo:
            if isinstance(item, FunctionType) and item.__globals__.get("__name__") == "__main__":
                self.memo[id(item)] = self.function(item)
            elif isinstance(item, MethodType):
                self.memo[id(item)] = self.method(item)
            elif isinstance(item, CachedFunction) and item.__module__ == "__main__":
                self.memo[id(item)] = self.cached(item)
            elif type(item) in (type, ABCMeta) and item.__module__ == "__main__":
                self.memo[id(item)] = self.subclass(item)
        return self.memo.get(id(item), item)

    def function(self, old: FunctionType) -> FunctionType:
        space = self.memo.setdefault(id(old.__globals__), dict(old.__globals__))
        for name in sorted(set(_global_names(old.__code__)) & set(space)):
            self.later.append((partial(space.__setitem__, name), old.__globals__[name]))
        cells = []
        for name, cell in zip(old.__code__.co_freevars, old.__closure__ or (), strict=True):
            if name != "__class__" and cell != CellType():  # super() needs the original class
                own = self.memo.setdefault(id(cell), CellType())
                self.later.append((partial(setattr, own, "cell_contents"), cell.cell_contents))
            cells.append(self.memo.get(id(cell), cell))
        new = FunctionType(old.__code__, space, old.__name__, None, tuple(cells))
        for name in ("__defaults__", "__kwdefaults__", "__dict__"):
            self.later.append((partial(setattr, new, name), getattr(old, name)))
        return new

    def method(self, old: MethodType) -> Callable:
        function = self.twin(old.__func__)
        owner: list[object] = []
        self.later.append((owner.append, old.__self__))
        return lambda *args, **options: function(*owner, *args, **options)

    def cached(self, old: Any) -> Any:
        new = lru_cache(**old.cache_parameters())(self.twin(old.__wrapped__))
        if old.cache_parameters()["maxsize"] is None:  # what is known need not be computed again
            for source, target in zip(_results(old), _results(new), strict=False):
                self.later += [(partial(target.__setitem__, k), v) for k, v in source.items()]
        return new

    def subclass(self, old: type) -> type:
        members = {name: getattr_static(old, name, None) for name in dir(old)}
        methods = {name: f for name, f in members.items() if isinstance(f, FunctionType)}
        twins = {name: self.twin(f) for name, f in methods.items() if self.twin(f) is not f}
        if not twins:
            return old
        same = {"__module__": old.__module__, "__hash__": members["__hash__"]}
        return type(old)(old.__name__, (old,), same | twins)  # type: ignore[misc]


def _global_names(code: CodeType) -> Iterator[str]:
    """The globals that some code reads, in its lambdas and comprehensions too."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)


def _results(cached: Any) -> list[dict]:
    """The dict in which a `functools.cache` keeps its results, if the interpreter shows it."""
    return [d for d in gc.get_referents(cached) if type(d) is dict and d is not vars(cached)]
