"""Whether a table is long or wide, and which columns to read."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from swarmlead.errors import InputError
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import listed
from swarmlead.recordings.tables import columns
from swarmlead.recordings.tables.columns import Pair
from swarmlead.recordings.tables.times import time_places
from swarmlead.recordings.units import METRES

_BODY_PART = re.compile(
    r"(?i)(^|[ _.])(head|nose|snout|neck|thorax|abdomen|tail|tailbase)($|[ _.])"
)


class Layout(NamedTuple):
    times: list[int]  # none: a row is a frame
    ids: list[int]  # the candidates, likeliest first
    pairs: list[Pair]  # one for each individual if the table is wide
    wide: bool
    spare: list[int]  # columns with no known meaning
    unused: list[Pair]


def find_layout(header: Sequence[str], options: ReadOptions) -> Layout:
    times = time_places(header, options)
    if options.id_column is None:
        ids = [place for place in columns.id_columns(header) if place not in times]
    else:
        ids = [columns.chosen(header, options.id_column, "id-column")]
    found, lone = columns.find_pairs(header)
    paired = {place for pair in found for place in (pair.x, pair.y)}
    ids = [place for place in ids if place not in paired]
    if options.x_column is None and options.y_column is None:
        pairs, wide = _positions(header, found, bool(ids), options.bodypart)
        if lone and not ids and pairs[0].label:
            raise InputError(f"its column '{header[lone[0]]}' has no x or y to go with it")
        counts = Counter(header)
        for name in [
            header[p] for pair in pairs for p in (pair.x, pair.y) if counts[header[p]] > 1
        ]:
            raise InputError(f"it has {counts[name]} columns called '{name}': name them apart")
    else:
        x, y = options.x_column or "x", options.y_column or "y"
        pairs, wide = [columns.chosen_pair(header, x, y)], False
        paired |= {pairs[0].x, pairs[0].y}
    spare = [
        place for place in range(len(header)) if place not in {*times, *ids} and place not in paired
    ]
    if (
        not times
        and spare == [0]
        and not ids
        and re.fullmatch("(unnamed0|index)?", columns.key_of(header[0]))
    ):
        times, spare = spare, []
    if not times and (ids or any(header[place] for place in spare) or not wide):
        raise InputError(f"it has no column of times among {listed(header)}: give --time-column")
    used = {pair.x for pair in pairs}
    unused = [pair for pair in found if pair.x not in used]
    return Layout(times, [] if wide else ids[:3], pairs, wide, spare, unused)


def _positions(
    header: Sequence[str], pairs: list[Pair], has_ids: bool, bodypart: str | None
) -> tuple[list[Pair], bool]:
    if not pairs:
        raise InputError(
            f"it has no columns of x and y among {listed(header)}: give --x-column and --y-column"
        )
    pairs = columns.with_units_from_labels(pairs, every=not has_ids)
    if bodypart:
        part = re.compile(rf"(?i)(^|[ _.]){re.escape(bodypart)}($|[ _.])")
        of_part = [p._replace(label=part.sub("", p.label)) for p in pairs if part.search(p.label)]
        pairs = of_part or pairs
        if not of_part and not columns.named(header, columns.PARTS):
            raise InputError(f"no column is of body part '{bodypart}': it has {listed(header)}")
    if not has_ids and len(pairs) > 2:  # beside several individuals, a centre is the group's
        pairs = [p for p in pairs if p.label or "cent" not in header[p.x].casefold()] or pairs
    plain = [pair for pair in pairs if not pair.label]
    numbered = [pair for pair in pairs if pair.label.isdecimal()]
    if len(plain) == 1 and not has_ids and 0 < len(numbered) == len(pairs) - 1:
        return [plain[0]._replace(label="0"), *numbered], True  # x, y, x.1, y.1
    if plain:
        return [min(plain, key=lambda pair: (pair.kind, pair.units[0] not in METRES))], False
    of_parts = len(pairs) > 1 and not bodypart and any(_BODY_PART.search(p.label) for p in pairs)
    has_ids &= len(pairs) < 2 or not all(pair.label[-1:].isdigit() for pair in pairs)
    if of_parts or (has_ids and len(pairs) > 1):
        raise InputError(
            f"each row has several positions ({listed(pair.label for pair in pairs)}): "
            "give --bodypart, or --x-column and --y-column"
        )
    kind = min(pair.kind for pair in pairs)
    pairs = [pair for pair in pairs if pair.kind == kind]
    return pairs, not has_ids and (len(pairs) > 1 or any(map(str.isdigit, pairs[0].label)))
