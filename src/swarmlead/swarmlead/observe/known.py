"""Recordings whose leaders are known, and the file that says who they are."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from swarmlead.errors import InputError
from swarmlead.observe.scoring import Case, leader_samples
from swarmlead.recordings.recording import Recording
from swarmlead.settings import build, choose, read_json, read_settings

VERSION = 1
Span = tuple[float | None, float | None, tuple[str, ...]]
"""From when, until when, and who leads."""


def read_truth(path: str | Path, files: Sequence[str | Path] = ()) -> dict[Path, list[Span]]:
    """Who leads each of `files`, or else each file that the truth names beside itself."""
    path = Path(path)
    read = read_json if path.suffix.lower() == ".json" else read_settings
    truth = {}
    for name, entry in read(dict[str, Any], path, VERSION).items():
        try:
            truth[path.parent / name] = _spans(entry)
        except InputError as error:
            raise InputError(f"{path}: {name}: {error}") from None
    if not truth:
        raise InputError(f"{path}: it names no recording")
    if not files:
        return truth
    by_place = {file.resolve(): spans for file, spans in truth.items()}
    chosen = {}
    for file in map(Path, files):
        namesakes = [spans for known, spans in truth.items() if known.name == file.name]
        if file.resolve() not in by_place and len(namesakes) != 1:
            raise InputError(f"{path} does not say who leads {file}")
        chosen[file] = by_place.get(file.resolve()) or namesakes[0]
    return chosen


def _spans(entry: Any) -> list[Span]:
    if not isinstance(entry, Mapping):
        entry = {"leaders": entry}
    given = {choose(key, ("leaders", "spans", "from", "to"), "key"): entry[key] for key in entry}
    if "spans" in given:
        if len(given) > 1 or not given["spans"]:
            raise InputError("give either leaders, or a list of spans")
        spans = build(tuple[Any, ...], given["spans"], "spans")
        return [span for item in spans for span in _spans(item)]
    leaders = given.get("leaders", [])
    names = build(tuple[str, ...], leaders if isinstance(leaders, list) else [leaders], "leaders")
    if not any(names):
        raise InputError("it names no leader")
    start, end = (build(float | None, given.get(key), key) for key in ("from", "to"))
    return [(start, end, names)]


def load_cases(
    truth: Mapping[Path, Sequence[Span]], load: Callable[[Path], Recording]
) -> Iterator[list[Case]]:
    """Each file's runs: one for each span of time with its own leaders."""
    for file, spans in truth.items():
        recording, cases = load(file), []
        for start, end, leaders in spans:
            whole = start is None and end is None
            cases.append(Case(recording if whole else recording.between(start, end), leaders))
            try:
                if not len(cases[-1].recording.who):
                    raise InputError("it has no positions")
                leader_samples(cases[-1])
            except InputError as error:
                span = "" if whole else f", from {start} to {end}"
                raise InputError(f"{file}{span}: {error}") from None
        yield cases
