"""Units of length and time, by the names that files give them."""

DEGREES = "degrees"
METRES = {"um": 1e-6, "mm": 1e-3, "cm": 1e-2, "in": 0.0254, "ft": 0.3048, "m": 1.0, "km": 1e3}
PER_SECOND = {"ns": 1e9, "us": 1e6, "ms": 1e3, "s": 1, "min": 1 / 60, "h": 1 / 3600, "d": 1 / 86400}

_SPELLINGS = {
    "um": "μm micron micrometer micrometre",
    "mm": "millimeter millimetre",
    "cm": "centimeter centimetre",
    "in": "inch inches",
    "ft": "foot feet",
    "m": "meter metre",
    "km": "kilometer kilometre",
    "px": "pix pixel",
    DEGREES: "° deg degree",
    "ns": "nsec nanosec nanosecond",
    "us": "μs usec micros microsecond",
    "ms": "msec millis millisecond",
    "s": "sec second",
    "min": "minute",
    "h": "hr hour",
    "d": "day",
    "frames": "frame step",
}
_UNITS = {
    word + s: u for u, words in _SPELLINGS.items() for word in words.split() for s in ("", "s")
}
_UNITS |= {unit: unit for unit in _SPELLINGS}


def unit_named(text: object) -> str | None:
    """Our name for a unit, such as 'mm' for '(Millimeters)'."""
    return _UNITS.get(str(text).casefold().strip(" ()[]."))


def is_length(unit: str | None) -> bool:
    return unit in METRES or unit in ("px", DEGREES)
