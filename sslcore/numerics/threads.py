"""Sharing independent pieces of array work between the cores."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController


@lru_cache(1)
def _libraries(_n_modules: int) -> ThreadpoolController:
    """Find the numerical libraries. That takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager:
    """Use this round L-BFGS, which alternates small calls into SciPy's BLAS and NumPy's.

    Each library has its own threads, and those of one spin while the other's need the cores.
    A library that is at one thread already is left alone. Its limit holds for the whole process,
    so another thread may have set it, and putting back "one" after that thread would make it last.
    """
    blas = _libraries(len(sys.modules)).select(user_api="blas")
    several = [lib.filepath for lib in blas.lib_controllers if lib.num_threads > 1]
    return blas.select(filepath=several).limit(limits=1)


def one_openmp_thread() -> AbstractContextManager:
    """Use this round compiled code that runs on OpenMP. Its limit holds for this thread alone.

    Once GNU OpenMP has started threads, a forked child that asks for them waits for ever.
    """
    return _libraries(len(sys.modules)).select(user_api="openmp").limit(limits=1)


def thread_limit() -> int:
    """Return the limit set by OMP_NUM_THREADS, threadpoolctl or joblib, or else the core count."""
    return min(lib["num_threads"] for lib in _libraries(len(sys.modules)).info())


@contextmanager
def threaded_map(worthwhile: bool = True) -> Iterator[Callable]:
    """Provide a `map` that runs on as many threads as the numerical libraries may use."""
    if not worthwhile or (threads := thread_limit()) == 1:
        yield map
        return
    with one_blas_thread():
        pool = ThreadPoolExecutor(threads, initializer=one_openmp_thread)
        try:
            yield pool.map
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no piece of work
