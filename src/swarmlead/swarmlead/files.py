"""Where shipped files are, and how outputs are written."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swarmlead.errors import InputError

CONFIG = Path(__file__).parent / "config"


def find_file(name: str | Path, folder: Path, suffix: str, what: str) -> Path:
    """Return the user's file of that name, or else the one shipped in `folder`."""
    shipped = {path.stem: path for path in folder.glob(f"*{suffix}")}
    own = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user)
    if own.is_file():
        return own
    if str(name).lower() in shipped:
        return shipped[str(name).lower()]
    raise InputError(f"{what} '{name}' is not a file, nor one of: {', '.join(sorted(shipped))}")


def check_writable(path: str | Path) -> None:
    """Refuse an output path before long work begins, and make its folder."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a draft to write, which replaces `path` only if the block succeeds."""
    path = Path(path).resolve()
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"cannot write {path}: it is not a regular file")
    check_writable(path)
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")  # keeps the suffix
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")
