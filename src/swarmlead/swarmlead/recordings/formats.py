"""Tell a file's format from its first bytes and lines, and hand it to its reader."""

import logging
import os
from pathlib import Path

import numpy as np
import pyarrow as pa

from swarmlead.errors import InputError
from swarmlead.recordings.limits import MOST_BYTES, check_size
from swarmlead.recordings.objects import read_any_table, read_array
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import listed
from swarmlead.recordings.samples import Samples
from swarmlead.recordings.tables.cells import ArrowTable, Table
from swarmlead.recordings.tables.header import find_table
from swarmlead.recordings.tables.text import Head
from swarmlead.recordings.trackers import deeplabcut, gpx, idtracker, mot, motive, sleap, trex
from swarmlead.recordings.unpickle import unpickle

_BAGS = (b"#ROSBAG V", b"\x89MCAP0", b"SQLite format 3")
_WORTH_A_WORD = 500_000_000  # bytes
_BINARY_SUFFIXES = {".h5", ".hdf5", ".slp", ".npy", ".npz", ".parquet", ".bag", ".mcap", ".db3"}


def read_file(path: Path, options: ReadOptions) -> Samples:
    """Read one file, or the folder of one bag."""
    try:
        return _read(path, options)
    except (InputError, MemoryError, PermissionError, ImportError):
        raise
    except Exception as error:  # each library has its own ways to fail on a damaged file
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"it is damaged or cut off ({cause[:200]})") from error
    finally:
        pa.default_memory_pool().release_unused()


def _read(path: Path, options: ReadOptions) -> Samples:
    start = b""
    if not path.is_dir():
        with path.open("rb") as file:
            start = file.read(16)
        if not start:
            raise InputError("it is empty")
    size = path.stat().st_size
    if path.is_dir() or start.startswith(_BAGS) or path.suffix == ".zstd":
        from swarmlead.recordings.bags.read import read_bag

        return read_bag(path, options)
    check_size(size, "bytes", MOST_BYTES)
    if size > _WORTH_A_WORD:
        logging.getLogger("swarmlead").info("Reading %s, of %.1f GB.", path, size / 1e9)
    readers = {
        b"\x89HDF": _read_hdf5,
        b"\x93NUMPY": _read_npy,
        b"\x80": lambda *_: _read_pickled(path.read_bytes()),
        b"PK\x03\x04": _read_zip,
        b"PAR1": _read_parquet,
    }
    for magic, reader in readers.items():
        if start.startswith(magic):
            return reader(path, options)
    if path.suffix.lower() in _BINARY_SUFFIXES:
        raise InputError(f"it is damaged, or not the {path.suffix} file that its name promises")
    return (gpx.read_gpx if path.suffix.lower() == ".gpx" else _read_text)(path, options)


def _read_text(path: Path, options: ReadOptions) -> Samples:
    head = Head(path)
    readers = [motive.read_text, deeplabcut.read_text]
    readers += [mot.read_text] * (options.x_column is None)
    for separator, rows in head.splits:
        for reader in readers:
            if samples := reader(head, separator, rows, options):
                return samples
    return _read_table(find_table(head, options), path, options)


def _read_table(
    table: Table, path: Path, options: ReadOptions, attributes: bytes | None = None
) -> Samples:
    if options.x_column is None and (samples := trex.read_table(table, path, options)):
        return samples
    samples = read_any_table(table, options)
    idtracker.mark_table(samples, table.header, path, attributes)
    return samples


def _read_parquet(path: Path, options: ReadOptions) -> Samples:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(pa.OSFile(os.fsencode(path))) as file:
        check_size(file.metadata.num_rows, "rows")
        names = file.schema_arrow.names
        header = ["" if name.startswith("__index_level") else name for name in names]
        table = ArrowTable(header, "Parquet", lambda p: file.read([names[p]])[0], options.decimal)
        attributes = (file.schema_arrow.metadata or {}).get(b"idtrackerai_attributes")
        return _read_table(table, path, options, attributes)


def _read_hdf5(path: Path, options: ReadOptions) -> Samples:
    import h5py

    with h5py.File(path, "r") as file:
        if "trajectories" in file:
            return idtracker.read_arrays(file["trajectories"], file.attrs)
        if "tracks" in file and "node_names" in file:
            return sleap.read_analysis(file, options)
        if "instances" in file and "pred_points" in file:
            return sleap.read_project(file, options)
        for name in sorted(file, key=lambda name: name not in ("df_with_missing", "tracks")):
            if "pandas_type" in file[name].attrs:
                return deeplabcut.read_hdf5(file[name], options)
        held = listed(file) or "nothing"
        raise InputError(f"it is HDF5, but of no tracker that swarmlead knows: it holds {held}")


def _read_npy(path: Path, options: ReadOptions) -> Samples:
    with path.open("rb") as file:
        old = np.lib.format.read_magic(file) == (1, 0)
        header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        if header(file)[2].hasobject:
            return _read_pickled(file.read())
    return read_array(np.load(path, mmap_mode="r"))


def _read_pickled(data: bytes) -> Samples:
    found = unpickle(data)
    if isinstance(found, np.ndarray):
        return read_array(found)
    if not isinstance(found, dict) or "trajectories" not in found:
        raise InputError("it holds a pickle, but not idtracker.ai's trajectories")
    return idtracker.read_arrays(found["trajectories"], found)


def _read_zip(path: Path, options: ReadOptions) -> Samples:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".ods", ".numbers"):
        raise InputError("it is a workbook: save the sheet as 'CSV UTF-8'")
    return trex.read_npz(path, options)
