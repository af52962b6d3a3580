"""`swarmlead convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swarmlead_cli.options import Json
from swarmlead_cli.output import report
from swarmlead_cli.reading import Files, Reading, with_reading_options
from swarmlead_cli.writing import check_outputs


@with_reading_options
def convert(
    files: Files,
    reading: Reading,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the CSV.")],
    as_json: Json = False,
) -> None:
    """Write any recording as a tidy CSV with the columns t,id,x,y."""
    from swarmlead.recordings.load import files_of
    from swarmlead.recordings.tidy import write_tidy

    check_outputs(files_of(files), out, ())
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
