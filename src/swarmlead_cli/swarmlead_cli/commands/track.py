"""`swarmlead track`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from swarmlead.errors import InputError
from swarmlead_cli import hinting, options
from swarmlead_cli.output import progress_bar, report
from swarmlead_cli.reading import Files, Reading, with_reading_options
from swarmlead_cli.writing import check_outputs


@with_reading_options
def track(
    files: Files,
    reading: Reading,
    eps: Annotated[
        float | None, Option(help="DBSCAN's radius, in the file's unit.  [default: from the data]")
    ] = None,
    min_points: Annotated[int, Option(help="Agents within eps of a core point, with it.")] = 3,
    leads: hinting.Leads = None,
    follows: hinting.Follows = None,
    reliability: hinting.Reliability = 0.8,
    out: Annotated[
        Path | None, Option(help="A CSV with each sample's cluster and probability.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw the clusters' probabilities over time.")] = None,
    snapshots: Annotated[Path | None, Option(help="Draw six moments, with hulls.")] = None,
    animation: Annotated[Path | None, Option(help="The GIF to write.")] = None,
    reveal: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Mark a known leader in the pictures only. Repeatable."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Follow a recording's clusters, and name the one likeliest to hold the leader."""
    from swarmlead.observe import tracking
    from swarmlead.observe.hints import parse_hints
    from swarmlead.recordings.load import files_of
    from swarmlead.recordings.recording import listed

    outputs = check_outputs(files_of(files), out, [plot, snapshots], animation)
    recording, known = reading.load(files), reveal or []
    hints = parse_hints(leads or [], follows or [], reliability, recording.ids)
    if unknown := [name for name in known if name not in recording.ids]:
        raise InputError(f"--reveal names '{unknown[0]}', but the ids are {listed(recording.ids)}")
    with progress_bar("Tracking") as progress:
        found = tracking.track(recording, eps, min_points, hints=hints, progress=progress)
    if out:
        from swarmlead.recordings.tidy import write_tidy

        columns = {"cluster": found.cluster, "probability": found.agent_probability}
        write_tidy(out, recording, **columns, likeliest=found.likeliest)
    if plot or snapshots or animation:
        from swarmlead.plots import tracking as pictures

        if plot:
            pictures.plot_probabilities(found, plot, known)
        if snapshots:
            pictures.plot_snapshots(found, snapshots, known)
        if animation:
            with progress_bar("Drawing") as progress:
                pictures.animate_tracking(found, animation, known, progress)
    summary = found.summary() | {"eps_picked": eps is None, "unit": recording.unit}
    lines = [*_describe(summary, len(recording.ids)), f"Members: {listed(found.members, 200)}."]
    report(as_json, summary, "\n".join(lines + [f"Wrote {path}." for path in outputs]))


def _describe(summary: dict[str, Any], individuals: int) -> list[str]:
    size, present = len(summary["members"]), summary["present"]
    name = f"cluster {summary['cluster']}" if summary["cluster"] else "a noise point"
    lines = [
        f"eps {summary['eps']:.4g} {summary['unit'] or 'units'}"
        + " (picked from the data's spacing)" * summary["eps_picked"]
        + f", min_points {summary['min_points']}.",
        f"Likeliest at t = {summary['time']:.10g}: {name}, with {size:,} of the {present:,} "
        f"present and probability {summary['probability']:.3f}.",
    ]
    if summary["tied"]:
        lines.append(f"It ties with {summary['tied']:,} more, so the choice is arbitrary.")
    if present < individuals:
        lines.append(f"{individuals - present:,} absent from that frame cannot be named.")
    if not summary["clusters"] and present > 1:
        lines.append("That frame has no cluster at all: try a larger --eps or fewer --min-points.")
    elif summary["is_largest"]:
        lines.append("It is also the largest cluster. `swarmlead identify` ranks individuals.")
    return lines
