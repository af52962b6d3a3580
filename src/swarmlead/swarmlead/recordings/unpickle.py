"""Read the plain data in a pickle. Nothing that it names is imported or called, NumPy included."""

import io
import math
import pickle
from typing import Any

import numpy as np

from swarmlead.errors import InputError


class _Type:
    """Stands in for `numpy.dtype`, whose own state can describe raw pointers."""

    def __init__(self, code: str, *_: object) -> None:
        self.code = code
        self.order: Any = "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = state[1]

    def values(self, data: Any) -> np.ndarray:
        if self.code[0] == "O":
            return np.fromiter(data, object)
        if self.code[0] not in "biufUS" or not self.code[1:].isdecimal():
            raise InputError(f"its pickle holds an array of type '{self.code}', which is not read")
        data = data.encode("latin-1") if isinstance(data, str) else data
        return np.frombuffer(data, np.dtype(self.code).newbyteorder(self.order))


class _Array:
    def __init__(self, *_: object) -> None:
        self.array = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, kind, by_column, data = state[-4:]
        self.array = _from_buffer(data, kind, shape, "F" if by_column else "C")


def _from_buffer(data: Any, kind: _Type, shape: tuple[int, ...], order: Any) -> np.ndarray:
    return kind.values(data)[: math.prod(shape)].reshape(shape, order=order)


_STAND_INS = {
    ("numpy", "dtype"): _Type,
    ("numpy", "ndarray"): _Array,
    ("numpy", "_reconstruct"): _Array,
    ("numpy", "_frombuffer"): _from_buffer,
    ("numpy", "scalar"): lambda kind, data: kind.values(data)[0].item(),
    ("_codecs", "encode"): lambda text, _: text.encode("latin-1"),
    ("builtins", "set"): lambda items=(): list(items),
    ("__builtin__", "set"): lambda items=(): list(items),
    ("pathlib", "PosixPath"): lambda *_: "",
    ("pathlib", "WindowsPath"): lambda *_: "",
}


# The Python unpickler, since the C one allocates whatever size of memo a file asks for.
class _Unpickler(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if stand_in := _STAND_INS.get((module.partition(".")[0], name)):
            return lambda *arguments: stand_in(*arguments)  # type: ignore[operator]
        raise InputError(
            f"it holds a pickle that asks for {module}.{name}; only plain data is read, "
            "as a pickle could run code"
        )


def unpickle(data: bytes) -> Any:
    """The object, with arrays restored at the top and in a dictionary there."""
    found = _Unpickler(io.BytesIO(data), encoding="latin-1").load()
    found = _restored(found)
    if isinstance(found, np.ndarray) and found.shape == ():
        found = found.item()
    if isinstance(found, dict):
        return {key: _restored(value) for key, value in found.items()}
    return found


def _restored(value: Any) -> Any:
    return value.array if isinstance(value, _Array) else value
