"""`swarmlead convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swarmlead.errors import InputError
from swarmlead_cli.options import Json
from swarmlead_cli.output import report
from swarmlead_cli.reading import Files, Reading, with_reading_options


@with_reading_options
def convert(
    files: Files,
    reading: Reading,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the CSV.")],
    as_json: Json = False,
) -> None:
    """Write any recording as a tidy CSV with the columns t,id,x,y."""
    from swarmlead.files import check_writable
    from swarmlead.recordings.tidy import write_tidy

    if out.exists() and any(file.exists() and out.samefile(file) for file in files):
        raise InputError(f"--out {out} would overwrite the recording itself")
    check_writable(out)
    recording = reading.load(files)
    write_tidy(out, recording)
    result = {
        "individuals": len(recording.ids),
        "frames": len(recording.times),
        "ids": recording.ids,
        "samples": len(recording.who),
        "missing": recording.missing,
        "unit": recording.unit,
        "time_unit": recording.time_unit,
        "format": recording.source,
        "notes": recording.notes,
        "out": str(out),
    }
    report(as_json, result, f"Wrote {len(recording.who):,} samples to {out}.")
