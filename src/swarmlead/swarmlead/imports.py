"""Importing a library without the optional parts that would only slow our start."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without(*modules: str) -> Iterator[None]:
    """Within the block, those of `modules` that are not loaded yet seem not to be installed."""
    hidden = set(modules) - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that they are missing
            yield
    finally:
        for name in hidden:
            sys.modules.pop(name, None)
