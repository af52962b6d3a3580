"""`swarmlead replay`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from swarmlead.errors import InputError
from swarmlead_cli.options import Json
from swarmlead_cli.output import progress_bar, report
from swarmlead_cli.reading import Files, Reading, with_reading_options

_INTERRUPTED = 130


@with_reading_options
def replay(
    files: Files,
    reading: Reading,
    speed: Annotated[float, Option(help="Times real time; 0 is flat out.")] = 1.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end, until Ctrl-C.")] = False,
    scale: Annotated[
        float | None,
        Option(help="Metres in a unit of the file.  [default: by its unit; 0.01 a pixel; else 1]"),
    ] = None,
    namespace: Annotated[
        str | None, Option(metavar="NAME", help="Where to publish.  [default: a new namespace]")
    ] = None,
    observer: Annotated[bool, Option(help="Run the observer too, and say whom it names.")] = True,
    view: Annotated[bool, Option("--view", help="Serve the browser view.")] = False,
    port: Annotated[
        int, Option(help="The browser view's port.  [default: a free one]", show_default=False)
    ] = 0,
    rviz: Annotated[bool, Option("--rviz", help="Start rviz2.")] = False,
    record: Annotated[
        Path | None, Option(metavar="FOLDER", help="Record the replay there, as an MCAP bag.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Publish a recording as the swarm's state, over ROS 2 on this machine only."""
    try:
        import rclpy.node  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"replay needs rclpy ({str(error).splitlines()[0]}): source ROS 2, or install "
            "swarmlead's `ros` extra. `track` and `identify` need neither"
        ) from None
    from swarmlead_ros.graph import Options
    from swarmlead_ros.replay_run import play

    watchers = Options(record=str(record or ""), view=view, port=port, rviz=rviz)
    recording = reading.load(files)
    pace = {"speed": speed, "loop": loop, "scale": scale}
    with progress_bar("Frames") as progress:
        outcome = play(recording, pace, watchers, observer, namespace, progress)
    result: dict[str, object] = {"individuals": len(recording.ids), "frames": len(recording.times)}
    result |= {"played": outcome.played, "namespace": outcome.namespace}
    lines = [f"Replayed {outcome.played:,} frames."]
    if verdict := outcome.verdict:
        chances = dict(verdict.ranking)
        named = ", ".join(f"{name} ({chances.get(name, 0):.0%})" for name in verdict.named)
        lines.append(f"Named by the observer at the end: {named or verdict.reason or 'none'}")
        result["named"] = verdict.named
        result["ranking"] = [{"id": name, "probability": p} for name, p in verdict.ranking]
    report(as_json, result, "\n".join(lines))
    if not (outcome.finished or loop):
        raise Exit(_INTERRUPTED)
