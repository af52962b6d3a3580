"""How kernels are compiled and cached."""

import functools
import hashlib
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from swarmlead.imports import without

# It would load all of scipy.linalg, only to choose how to compile np.correlate.
with without("scipy.linalg.cython_blas"):
    import numba.np.arraymath

_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
_CACHE = Path(numba.config.CACHE_DIR or _USER_CACHE / "swarmlead")


def kernel(
    function: Callable[..., Any] | None = None, *, cache: bool = True, **options: Any
) -> Any:
    """`numba.njit` that releases the GIL and caches in the user's cache folder.

    Numba notices edits to a kernel's own file only. Here the cache's folder is named after
    every module of ours that the kernel's module imports from, so an upgrade is never stale.
    """
    if function is None:
        return functools.partial(kernel, cache=cache, **options)
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    if cache:
        usual = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(_CACHE / _digest(function.__module__))
        try:
            compiled.enable_caching()
        except RuntimeError:  # no folder is writable, so every run compiles
            pass
        finally:
            numba.config.CACHE_DIR = usual
    return compiled


@functools.cache
def _digest(module: str) -> str:
    reached, waiting = set(), {module}
    while waiting:
        reached |= waiting
        values = [value for name in waiting for value in list(vars(sys.modules[name]).values())]
        homes = {str(getattr(v, "__module__", getattr(v, "__name__", ""))) for v in values}
        waiting = {home for home in homes if home.startswith("swarmlead.")} - reached
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in sorted(reached))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


class _CompileNotice(event.Listener):
    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("swarmlead."):
            self.given = True
            logging.getLogger("swarmlead").info("Compiling kernels; later runs start at once.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
