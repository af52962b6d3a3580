"""NumPy to Arrow and back, by buffer: pyarrow's own conversions import pandas, which is slow."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def to_arrow(values: np.ndarray) -> pa.Array:
    """Numbers as an Arrow array, with null for NaN."""
    values = np.ascontiguousarray(values)
    valid = np.packbits(~np.isnan(values), bitorder="little")
    buffers = [pa.py_buffer(valid), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def text_to_arrow(texts: Sequence[str]) -> pa.Array:
    """Strings as an Arrow array."""
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def to_numpy(array: pa.Array, dtype: type = np.float64, null: float = np.nan) -> np.ndarray:
    """An Arrow array, whose type is `dtype`, with `null` in its empty cells."""
    if not len(array):
        return np.empty(0, dtype)
    valid, data = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    values: np.ndarray = np.frombuffer(data, dtype, rows.stop)[rows]
    if not array.null_count:
        return values
    filled = np.unpackbits(np.frombuffer(valid, np.uint8), bitorder="little")[rows]
    return np.where(filled, values, dtype(null))
