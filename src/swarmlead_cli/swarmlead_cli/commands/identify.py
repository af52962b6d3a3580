"""`swarmlead identify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from swarmlead.errors import InputError
from swarmlead_cli import hinting, options
from swarmlead_cli.output import progress_bar, report
from swarmlead_cli.reading import Files, Reading, with_reading_options
from swarmlead_cli.writing import check_outputs

if TYPE_CHECKING:
    from swarmlead.observe.naming.identify import Naming

_ROWS_SHOWN, _REASONS_SHOWN = 5, 4
_SUMMARY = "individuals.csv"


@with_reading_options
def identify(
    files: Files,
    reading: Reading,
    start: Annotated[
        float | None, Option("--from", metavar="TIME", help="Leave out frames before this time.")
    ] = None,
    end: Annotated[
        float | None, Option("--to", metavar="TIME", help="Leave out frames from this time on.")
    ] = None,
    each: Annotated[
        bool, Option("--each", help="Take each file as a trial, and sum up by individual.")
    ] = False,
    page: Annotated[
        Path | None, Option("--report", metavar="FILE.html", help="Write a page with playback.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write ranking, timeline, influence, group as CSV.")
    ] = None,
    leads: hinting.Leads = None,
    follows: hinting.Follows = None,
    reliability: hinting.Reliability = 0.8,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="From `calibrate`.  [default: the shipped one]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Name the leaders of a recording from positions alone, with a probability for each agent."""
    from swarmlead.observe.hints import parse_hints
    from swarmlead.observe.naming import identify as naming_of
    from swarmlead.observe.naming import tables

    trials = _trials(files) if each else {"": files}
    written = [out / name / table for name in trials for table in tables.TABLES] if out else []
    _check_outputs(files, page, [*written, *([out / _SUMMARY] if out and each else [])])
    recordings = {name: reading.load(paths) for name, paths in trials.items()}
    ids = dict.fromkeys(name for recording in recordings.values() for name in recording.ids)
    hints = parse_hints(leads or [], follows or [], reliability, ids)
    namings = {}
    for name, recording in recordings.items():
        with progress_bar(f"Naming {name}".strip()) as progress:
            own = [hint for hint in hints if hint.id in recording.ids]
            namings[name] = naming_of.identify(
                recording, start=start, end=end, hints=own, model=model, progress=progress
            )
        if out:
            tables.write_tables(namings[name], out / name)
    if each:
        result, lines = _sum_up(namings, trials, out)
    else:
        result, lines = tables.summary(namings[""]), _describe(namings[""])
    if page:
        from swarmlead.plots.report import write_report

        write_report(namings if each else namings[""], page, ", ".join(f.name for f in files[:3]))
    lines += [f"Wrote {path}." for path in (out, page) if path]
    report(as_json, result, "\n".join(lines))


def _trials(files: list[Path]) -> dict[str, list[Path]]:
    """Each file, or each in a lone folder, under a name that can be a folder's."""
    from swarmlead.recordings.load import files_of

    files = files_of(files) if len(files) == 1 else files
    stems = [file.stem.casefold() for file in files]
    plain = len(set(stems)) == len(stems) and all(stem.strip(".") for stem in stems)
    return {f.stem if plain else f"{n}-{f.stem}": [f] for n, f in enumerate(files, 1)}


def _check_outputs(files: list[Path], page: Path | None, tables: list[Path]) -> None:
    from swarmlead.recordings.load import files_of

    if page and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"cannot write {page}: a report's name must end in .html")
    inputs = files_of(files)
    for path in [*tables, *([page] if page else [])]:
        if blocking := [folder for folder in path.parents if folder.is_file()]:
            raise InputError(f"cannot write {path}: {blocking[0]} is a file, not a folder")
        check_outputs(inputs, path, ())


def _describe(naming: "Naming") -> list[str]:
    from swarmlead.observe.naming import words

    lines = [words.headline(naming)]
    if naming.reason:
        return lines
    if naming.leaders:
        lines += [words.why(naming, one) for one in naming.explanations[:_REASONS_SHOWN]]
    if spells := words.over_time(naming):
        lines += ["", "Over time:", *(f"  {line}" for line in spells)]
    shown = naming.ranking[: min(len(naming.leaders), 20) + _ROWS_SHOWN]
    lines += ["", "  rank  leads  id"]
    lines += [f"  {n:4}  {words.percent(p):>5}  {name}" for n, (name, p) in enumerate(shown, 1)]
    if len(shown) < len(naming.ids):
        lines.append(f"  and {len(naming.ids) - len(shown):,} more")
    return [*lines, "", words.group(naming)]


def _sum_up(
    namings: dict[str, "Naming"], trials: dict[str, list[Path]], out: Path | None
) -> tuple[dict[str, Any], list[str]]:
    from swarmlead.observe.naming import tables, words
    from swarmlead.observe.naming.trials import Record, sum_up
    from swarmlead.observe.naming.verdict import NAMED
    from swarmlead.recordings.spreadsheet import write_csv

    records = sum_up(namings.values())
    if out:
        write_csv(out / _SUMMARY, Record._fields, records)
    result = {
        "ranking": [record._asdict() for record in records],
        "leaders": [record.id for record in records if record.probability >= NAMED],
        "trials": [
            {"file": str(trials[name][0]), **tables.summary(naming)}
            for name, naming in namings.items()
        ],
    }
    lines = [f"{name}: {words.headline(naming)}" for name, naming in namings.items()]
    lines += ["", "  trials  named  first  mean  id"] * bool(records)
    lines += [
        f"  {r.trials:6}  {r.named:5}  {r.first:5}  {words.percent(r.probability):>4}  {r.id}"
        for r in records[:20]
    ]
    return result, lines
