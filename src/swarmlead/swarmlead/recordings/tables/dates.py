"""Dates and times of day, in the usual spellings, as seconds."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import numpy as np

from swarmlead.recordings.clocks import DAY, UNIX_EPOCH, doubtful_date

_MONTHS = (
    "jan",
    "feb",
    "mar|mär|mrz",
    "apr",
    "ma[iy]",
    "jun",
    "jul",
    "aug",
    "sep",
    "o[ck]t",
    "nov",
    "de[cz]",
)
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2}
_ZONES |= {"eet": 2, "eest": 3, "sast": 2, "eat": 3, "jst": 9, "aest": 10, "aedt": 11}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_CLOCK = re.compile(
    r"(?<!\d)(\d{1,3}):(\d\d?)(?::(\d\d?))?([.,]\d+)?(?!\d)\s*(?:([ap])\.?m\.?)?\s*"
    rf"(?:({'|'.join(_ZONES)})(?![a-z]))?\s*(?:([-+])(\d\d?):?(\d\d)?)?"
)
_COMPACT = re.compile(r"^(\d{4}-?\d\d-?\d\d)[t_ ]?(\d\d)[-.]?(\d\d)[-.]?(\d\d)(?![\d:])")
_FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th|t)\b|\b(at|of)\b")
_ELAPSED_DAYS = re.compile(r"(\d+) days?,?")
_FIELDS = {"ymd": (0, 1, 2), "dmy": (2, 1, 0), "mdy": (2, 0, 1)}


class Moments(NamedTuple):
    seconds: np.ndarray  # NaN where a text cannot be read
    dated: bool
    doubtful: str = ""  # the one date that all have, if its day and month could be swapped


def parse_moments(texts: Sequence[str], order: str | None, within_day: bool = False) -> Moments:
    """Unix seconds or, if most texts have no date, seconds since midnight."""
    dates, clocks = zip(*(_split(text, within_day) for text in texts), strict=True)
    seconds = np.array(clocks)
    days, doubtful = _midnights(sorted(set(dates) - {""}), order)
    midnights = np.array([days.get(date, np.nan) for date in dates])
    undated = np.array([not date for date in dates]) & np.isfinite(seconds)
    undated &= np.array([bool(text) for text in texts])
    if np.isfinite(midnights).sum() >= max(undated.sum(), 1):
        return Moments(midnights + seconds, True, doubtful)
    return Moments(np.where(undated, seconds, np.nan), False)


def _split(text: str, within_day: bool) -> tuple[str, float]:
    """What is left of the text, which may be a date, and the seconds on its clock."""
    text = unicodedata.normalize("NFKC", text).casefold()
    clock = _CLOCK.search(text) or _CLOCK.search(text := _COMPACT.sub(r"\1 \2:\3:\4", text))
    if not clock:
        return text, 0.0
    date = f"{text[: clock.start()]} {text[clock.end() :]}".strip()
    first, second, third, fraction, half, zone, sign, hours_ahead, minutes_ahead = clock.groups()
    hour, minute, seconds = int(first), int(second), float(third or 0)
    if third is None and fraction and not date:  # a spreadsheet's mm:ss.0
        hour, minute, seconds = hour // 60, hour % 60, minute
    if half:
        hour = hour % 12 + 12 * (half == "p") if hour <= 12 else hour
    if elapsed := _ELAPSED_DAYS.fullmatch(date):
        date, hour = "", hour + 24 * int(elapsed[1])
    if minute > 59 or seconds > 60 or (hour > 23 and (date or within_day)):
        return date, np.nan
    ahead = 3600 * _ZONES.get(zone, 0)
    if sign:
        ahead += int(f"{sign}1") * (3600 * int(hours_ahead) + 60 * int(minutes_ahead or 0))
    return date, 3600 * hour + 60 * minute + seconds + float(f"0.{(fraction or '')[1:]}") - ahead


def _midnights(dates: Sequence[str], order: str | None) -> tuple[dict[str, float], str]:
    """Each date's midnight, in the order of day and month that reads the most of them."""
    tried = []
    for each in [order] if order else ["dmy", "mdy"]:
        read = {date: _midnight(date, each, bool(order)) for date in dates}
        tried.append({date: day for date, day in read.items() if day is not None})
    best = max(tried, key=len)
    if len(tried[0]) != len(tried[-1]) or tried[0] == tried[-1]:
        return best, ""
    doubtful = next(date for date in best if tried[-1].get(date) != best[date])
    if len(set(best.values())) > 1:
        raise doubtful_date(doubtful)
    return best, doubtful


def _midnight(date: str, order: str, given: bool) -> float | None:
    date = _FILLER.sub(" ", date).strip()
    words, fields = re.findall(r"[^\W\d_]+", date), re.findall(r"\d+", date)
    if len(fields) == 1 and len(fields[0]) == 8:
        fields = [fields[0][:4], fields[0][4:6], fields[0][6:]]
    months = [n for n, name in enumerate(_MONTHS, 1) for word in words if re.match(name, word)]
    if len(months) == len(words) == 1 and len(fields) == 2:
        fields.insert(1, str(months[0]))
        order = "ymd" if order == "ymd" else "dmy"
    elif words and words != ["年", "月", "日"]:
        return None
    elif "." in date and not given:
        order = "dmy"
    if len(fields) != 3 or max(map(len, fields)) > 4:
        return None
    places = _FIELDS["ymd" if len(fields[0]) == 4 else order]
    year, month, day = (int(fields[place]) for place in places)
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    with suppress(ValueError):
        return float((datetime(year, month, day) - UNIX_EPOCH).days * DAY)
    return None
