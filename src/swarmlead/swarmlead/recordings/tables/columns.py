"""What a table's columns hold, going by their names."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from swarmlead.errors import InputError
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import listed
from swarmlead.recordings.units import DEGREES, PER_SECOND, is_length, unit_named


def _words(text: str) -> list[str]:
    return text.split()


_BEINGS = _words(
    "individual animal agent robot track trajectory traj tracklet subject particle object fish "
    "bird ant bee fly mouse cell person ped pedestrian player vehicle car drone uav bot boid ind "
    "indiv collar tag device"
)
# Each list is in order of preference, and is compared with names stripped to letters and digits.
IDS = [
    *_words("individuallocalidentifier id identity identifier ids individuals"),
    *(being + end for being in _BEINGS for end in ("id", "", "name", "no", "number", "idx")),
    *_words("name label taglocalidentifier childframeid"),
]
TIMES = _words(
    "t timestamp datetime time times timestamps seconds second secs sec stamp headerstamp "
    "fieldheaderstamp headerstampsec stampsec positiont utctime timeutc utc gpstime gmttime "
    "localtime datetimeutc timestamputc utcdatetime acquisitiontime fixtime unixtime epoch ts "
    "simtime elapsed elapsedtime timeelapsed recordingtime trialtime ms millis milliseconds "
    "minutes hours zeit temps tiempo tempo"
)
FRAMES = _words(
    "frame frames frameidx frameindex framenumber framenum frameno framenr frameid step steps "
    "timestep tick iteration slice"
)
DATES = _words("date utcdate dateutc gpsdate gmtdate localdate datum fecha")
NANOSECONDS = _words("nanosec nsec nsecs headerstampnanosec stampnanosec")
PARTS = _words("bodypart bodyparts keypoint keypoints node")

_PLACE = "pos|position|pose|coord|coords|coordinate|center|centre|centroid|location|loc"
_PLAIN = {*_PLACE.split("|"), *_words("field gps utm transform translation world wgs84 decimal")}
_NO_POSITION = set(
    _words(
        "vel velocity speed acc accel acceleration gyro mag magnetic orientation rotation rot "
        "quat angular linear twist force heading direction dir std sd var err error delta"
    )
)
_AXES = {"x": (0, "x"), "y": (0, "y"), "easting": (2, "x"), "northing": (2, "y")}
_AXES |= {"east": (2, "x"), "north": (2, "y"), "lat": (1, "y"), "latitude": (1, "y")}
_AXES |= dict.fromkeys(("lon", "long", "lng", "longitude"), (1, "x"))
_GEOGRAPHIC = 1
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_GLUED = re.compile(rf"(?i)^(?:({_PLACE}|[cp])([xy])|([xy])({_PLACE}|c))(?![a-z])")
_UNIT = re.compile(r"(.*?)\s*(?:[(\[]([^()\[\]]*)[)\]]|(?:/| in )\s*(\S+))\s*", re.IGNORECASE)
_HEIGHTS = {"z", "alt", "altitude", "height", "elevation", "ele"}
_EDGES = " _-.:#/()[]%"


class Pair(NamedTuple):
    """Two columns that make a position. The label is what else their names say."""

    label: str
    x: int
    y: int
    units: tuple[str | None, str | None]
    kind: int = 0


def split_unit(name: str) -> tuple[str, str | None]:
    """'x (mm)' as 'x' and 'mm'."""
    name = unicodedata.normalize("NFKC", name).strip()
    found = _UNIT.fullmatch(name)
    unit = unit_named(found[2] or found[3]) if found else None
    return (found[1], unit) if found and unit else (name, None)


def words_of(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(name)]


def key_of(name: str) -> str:
    """'Time Stamp (UTC)' as 'timestamp'."""
    return "".join(words_of(re.sub(r"[(\[].*", "", split_unit(name)[0])))


def named(header: Sequence[str], keys: Sequence[str]) -> list[int]:
    """The columns whose names are among `keys`, in the order of those."""
    rank = {key: place for place, key in reversed(list(enumerate(keys)))}
    found = [(rank[key], place) for place, key in enumerate(map(key_of, header)) if key in rank]
    return [place for _, place in sorted(found)]


def chosen(header: Sequence[str], name: str, option: str) -> int:
    """The column that the user has named, or numbered from 1."""
    for same in (str, str.casefold, key_of):
        if places := [p for p, own in enumerate(header) if same(own) == same(str(name)) != ""]:
            return places[0]
    if str(name).isdecimal() and 1 <= int(name) <= len(header):
        return int(name) - 1
    raise InputError(f"--{option} '{name}' is not among its columns: {listed(header)}")


def time_unit_of(name: str) -> str | None:
    """The unit in 'time (ms)', 'time_ms' or 'seconds'."""
    bare, unit = split_unit(name)
    unit = unit or unit_named((words_of(bare) or [""])[-1])
    return "frames" if key_of(name) in FRAMES else unit if unit in (*PER_SECOND, "frames") else None


def time_columns(header: Sequence[str]) -> list[int]:
    def without_unit(name: str) -> str:
        words = words_of(name)
        return "".join(words[:-1]) if words[1:] and unit_named(words[-1]) in PER_SECOND else name

    return named(header, TIMES) or named([without_unit(name) for name in header], TIMES)


def id_columns(header: Sequence[str]) -> list[int]:
    """Known names first, then others such as `sheep_id`."""
    others = [
        place
        for place, words in enumerate(map(words_of, header))
        if words[1:] and "id" in (words[0], words[-1])
        if not {"frame", "event", "row", "trial", "session", "run", "study", "video"} & set(words)
    ]
    return list(dict.fromkeys([*named(header, IDS), *others]))


def has_height(header: Sequence[str]) -> bool:
    return any(
        _HEIGHTS & set(words) and not _NO_POSITION & set(words) for words in map(words_of, header)
    )


def find_pairs(header: Sequence[str]) -> tuple[list[Pair], list[int]]:
    """Every x with its y, and the columns that lack their other half."""
    names = [split_unit(name) for name in header]
    fold = str.casefold if len({n.casefold() for n, _ in names}) == len(set(header)) else str
    halves: dict[tuple[int, int, str, str], dict[str, tuple[int, str]]] = {}
    for place, (bare, _) in enumerate(names):
        bare = _GLUED.sub(lambda glued: f"pos_{glued[2] or glued[3]}", bare)
        for word in _WORD.finditer(bare):
            if axis := _AXES.get(word[0].casefold()):
                before, after = bare[: word.start()], bare[word.end() :]
                label = "_".join(filter(None, (before.strip(_EDGES), after.strip(_EDGES))))
                key = (
                    (0 if not after else 1 if not before else 2),
                    axis[0],
                    fold(before),
                    fold(after),
                )
                halves.setdefault(key, {}).setdefault(axis[1], (place, label))
    pairs, used, lone = [], set[int](), set[int]()
    for (_, kind, *_), half in sorted(halves.items(), key=lambda item: item[0][0]):
        places, label = [place for place, _ in half.values()], next(iter(half.values()))[1]
        if used.intersection(places) or _NO_POSITION.intersection(words_of(label)):
            used.update(places)
        elif len(half) == 2:
            x, y = half["x"][0], half["y"][0]
            pairs.append(_pair(_without_plain_words(label), x, y, names, kind))
            used.update(places)
        elif kind <= _GEOGRAPHIC:
            lone.update(places)
    return sorted(pairs, key=lambda pair: pair.x), sorted(lone - used)


def _pair(label: str, x: int, y: int, names: list[tuple[str, str | None]], kind: int) -> Pair:
    units = [unit if is_length(unit) else None for _, unit in (names[x], names[y])]
    usual = (None, DEGREES, "m")[kind]
    return Pair(label, x, y, (units[0] or units[1] or usual, units[1] or units[0] or usual), kind)


def _without_plain_words(label: str) -> str:
    if all(word in _PLAIN for word in words_of(label)) and (not label or words_of(label)):
        return ""
    return re.sub(rf"(?i)(^({_PLACE})[ _.]+|([ _./]+({_PLACE}))+$)", "", label)


def with_units_from_labels(pairs: list[Pair], every: bool) -> list[Pair]:
    """Read `x_mm` as a unit. With `every`, only if all have one: `x_m` beside `x_f` is a male."""
    parts = [re.fullmatch(r"(?:(.*)[ _.])?([^ _.]+)", pair.label) for pair in pairs]
    units = [unit_named(found[2]) if found else None for found in parts]
    if every and not all(map(is_length, units)):
        return pairs
    return [
        pair._replace(label=_without_plain_words(found[1] or ""), units=(unit, unit))
        if found and is_length(unit)
        else pair
        for pair, found, unit in zip(pairs, parts, units, strict=True)
    ]


def chosen_pair(header: Sequence[str], x_name: str, y_name: str) -> Pair:
    x, y = chosen(header, x_name, "x-column"), chosen(header, y_name, "y-column")
    if x == y:
        raise InputError("--x-column and --y-column name the same column")
    names = [split_unit(name) for name in header]
    for pair in with_units_from_labels(find_pairs([header[x], header[y]])[0], every=True):
        if pair.x == 0:
            return pair._replace(label="", x=x, y=y)
        if pair.kind == _GEOGRAPHIC:
            raise InputError("--x-column takes the longitude, and --y-column the latitude")
    return _pair("", x, y, names, 0)


def likeness_to_header(row: Sequence[str], options: ReadOptions) -> int:
    """0 for a row that names no position, and more the more else it names."""
    given = [str(name) for name in (options.x_column, options.y_column) if name is not None]
    keys = set(map(key_of, row)) if given else set()
    by_name = given and all(key_of(name) in keys and not name.isdecimal() for name in given)
    if not (by_name or find_pairs(row)[0]):
        return 0
    return 1 + bool(time_columns(row) or named(row, FRAMES + DATES)) + bool(id_columns(row))
