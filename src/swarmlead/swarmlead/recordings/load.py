"""Open any supported source as a `Recording`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from swarmlead.errors import InputError
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import Recording, listed

_BAG_FILES = (".mcap", ".db3", ".zstd")
_IN_FOLDERS = (".csv", ".tsv", ".parquet", ".npz", ".h5", ".bag", ".csv.gz", ".gpx", ".txt")


def load_recording(source: Any, **options: Any) -> Recording:
    """Read a file, a folder, several files, an array, a data frame or an xarray data set.

    The options are the fields of `ReadOptions`. A `Recording` is returned as it is.
    """
    known = [field.name for field in fields(ReadOptions)]
    for name in options.keys() - known:
        raise InputError(f"'{name}' is not among the reading options: {listed(known)}")
    chosen = ReadOptions(**options)
    if isinstance(source, Recording):
        return source
    from swarmlead.recordings.assemble import assemble
    from swarmlead.recordings.formats import read_file
    from swarmlead.recordings.objects import read_object

    given = _paths(source)
    if given is None:
        return assemble([read_object(source, chosen)], chosen)
    paths = files_of(given)
    parts = []
    for path, name in zip(paths, _names(paths), strict=True):
        with _blaming(path):
            parts.append(read_file(path, chosen))
        parts[-1].names = parts[-1].names or [name]
    with _blaming(f"{given[0]} with {listed(given[1:], 2)}" if given[1:] else given[0]):
        return assemble(parts, chosen)


@contextmanager
def _blaming(source: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot read {source}: {error}") from error.__cause__


def _paths(source: Any) -> list[Path] | None:
    """The paths in the source, or None if it is data."""
    if isinstance(source, str | os.PathLike):
        source = [source]
    elif isinstance(source, Iterator | set):
        source = sorted(source, key=str)
    if not isinstance(source, list | tuple):
        return None
    if not source:
        raise InputError("no file is given")
    if not all(isinstance(path, str | os.PathLike) for path in source):
        return None
    return [Path(os.path.expanduser(path)) for path in source]  # noqa: PTH111 (never raises)


def _is_bag(folder: Path) -> bool:
    return any(file.suffix in _BAG_FILES for file in folder.iterdir())


def _files_at(path: Path) -> list[Path]:
    """The files to read for a path. The folder of a ROS 2 bag counts as one."""
    from swarmlead.recordings.trackers import idtracker, trex

    if not path.exists():
        raise InputError(f"cannot read {path}: there is no such file")
    if path.is_file():
        return [path.parent if path.name == "metadata.yaml" and _is_bag(path.parent) else path]
    if not path.is_dir():
        raise InputError(f"cannot read {path}: it is not a regular file")
    if _is_bag(path):
        return [path]
    if session := idtracker.file_in_session(path):
        return [session]
    inside = sorted(file for file in path.iterdir() if not file.name.startswith("."))
    bags = [folder for folder in inside if folder.is_dir() and _is_bag(folder)]
    if len(bags) > 1:
        raise InputError(
            f"{path} holds several bags, so choose one: {listed(b.name for b in bags)}"
        )
    for suffix in () if bags else _IN_FOLDERS:
        files = [file for file in inside if file.is_file() and file.name.lower().endswith(suffix)]
        if files := [file for file in files if not trex.is_posture_file(file)]:
            return files
    if not bags:
        raise InputError(f"cannot read {path}: the folder holds no recording")
    return bags


def files_of(paths: Sequence[Path]) -> list[Path]:
    """What is read for these paths: each file once, and a split ROS 2 bag as its folder."""
    found = {file.resolve(): file for path in paths for file in _files_at(path)}
    for folder in {path.parent for path in found if path.suffix in _BAG_FILES}:
        parts = {file for file in folder.iterdir() if file.suffix in _BAG_FILES}
        if (folder / "metadata.yaml").exists() and len(parts) > 1 and parts <= found.keys():
            found = {real: path for real, path in found.items() if real not in parts}
            found[folder] = folder
    return list(found.values())


def _names(paths: Sequence[Path]) -> list[str]:
    """What to call the one individual of each file: the file's name, or else its folder's."""
    whole = [path.absolute() for path in paths]
    stems = [Path(path.name.removesuffix(".gz")).stem for path in whole]
    folders = [path.parent.name for path in whole]
    options = (stems, folders, list(map("{}/{}".format, folders, stems)))
    return next((n for n in options if len(set(n)) == len(n)), list(map(str, paths)))
