"""Settings files: YAML or JSON checked against frozen dataclasses."""

import dataclasses
import difflib
import functools
import json
import math
import numbers
import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from swarmlead.errors import InputError

MAX_BYTES = 1_000_000
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NOTHING = ("", "~", "null", "none")
T = TypeVar("T")


def bounded(default: Any, low: float, high: float) -> Any:
    """A field whose value must lie in `low..high`; `MISSING` makes it required."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


class Settings:
    """Base of frozen dataclasses whose `bounded` fields are checked however they are made."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(typing.cast(Any, self)):
            value = getattr(self, field.name)
            if "range" in field.metadata and value is not None:
                low, high = field.metadata["range"]
                if not low <= value <= high:
                    raise InputError(
                        f"{field.name} is {value}, but must be from {low:,.10g} to {high:,.10g}"
                    )


class _TextLoader(yaml.BaseLoader):
    """Leaves scalars as text, so `021` and `no` are read by their field's type."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            key, value = self.construct_scalar(key_node), self.construct_object(value_node, True)
            if key == "<<" and isinstance(value, dict):
                merged |= value
            elif mapping.setdefault(key, value) != value:
                raise InputError(f"line {key_node.start_mark.line + 1}: '{key}' is given twice")
        return merged | mapping


def read_settings(kind: type[T], path: str | Path, version: int) -> T:
    """Read a YAML file into the dataclass `kind`. A file without `version` has version 1."""
    return _read(kind, Path(path), version, _parse_yaml, MAX_BYTES)


def _parse_yaml(data: bytes) -> Any:
    pasted_space = "\N{NO-BREAK SPACE}".encode()
    return yaml.load(data.replace(pasted_space, b" "), _TextLoader)


def read_json(kind: type[T], path: str | Path, version: int, max_bytes: int = MAX_BYTES) -> T:
    """Read a JSON file into the dataclass `kind`."""
    return _read(kind, Path(path), version, json.loads, max_bytes)


def _read(kind: type[T], path: Path, version: int, parse: Callable[[bytes], Any], most: int) -> T:
    try:
        if path.stat().st_size > most:
            raise InputError(f"it is larger than the limit of {most:,} bytes")
        return build(kind, _without_version(parse(path.read_bytes()), version))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def _without_version(document: Any, newest: int) -> dict[Any, Any]:
    """Check a document's format version, and return the rest of it."""
    if not isinstance(document, Mapping):
        raise InputError("it is empty" if document is None else "expected 'key: value' entries")
    for key, value in document.items():
        if _plain(key) == "version" and not 1 <= build(int, value, "version") <= newest:
            raise InputError(f"version is {value}; this swarmlead reads up to version {newest}")
    return {key: value for key, value in document.items() if _plain(key) != "version"}


def build(kind: Any, value: Any, where: str = "") -> Any:
    """Convert parsed data to the annotated type `kind`; `where` names it in messages."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any or (dataclasses.is_dataclass(kind) and type(value) is kind):
        return value
    if origin in (types.UnionType, typing.Union):
        nothing = value is None or (isinstance(value, str) and value.lower() in _NOTHING)
        return None if nothing else build(arguments[0], value, where)
    if dataclasses.is_dataclass(kind):
        return _build_section(kind, {} if value == "" else value, where)
    if origin is dict:
        entries = _expect(value, Mapping, "'key: value' entries", where).items()
        return {str(k): build(arguments[1], v, f"{where}.{k}") for k, v in entries}
    if origin is tuple:
        items = _expect(value, (list, tuple), "a list", where)
        kinds = [arguments[0]] * len(items) if arguments[-1] is ... else arguments
        if len(kinds) != len(items):
            raise InputError(f"{where} must have {len(kinds)} values, but has {len(items)}")
        return tuple(build(kinds[i], item, f"{where}[{i}]") for i, item in enumerate(items))
    if kind is float and isinstance(value, float) and math.isfinite(value):
        return float(value)
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    text = str(_expect(value, (str, numbers.Number), "a single value", where)).strip()
    if origin is Literal:
        return choose(text, arguments, where)
    if kind is bool:
        return _TRUTH[choose(text, _TRUTH, where)]
    return text if kind is str else _number(kind, text, where)


def choose(given: Any, choices: Iterable[str], what: str) -> str:
    """Match a word to one of `choices`, whatever its case, or name the nearest."""
    known = {_plain(choice): choice for choice in choices}
    if _plain(given) in known:
        return known[_plain(given)]
    near = difflib.get_close_matches(_plain(given), known, n=1)
    advice = f"did you mean '{known[near[0]]}'?" if near else f"use {', '.join(known.values())}"
    raise InputError(f"unknown {what} '{given}'; {advice}")


def _plain(word: Any) -> str:
    return re.sub(r"[\s_-]+", "_", str(word).strip().lower())


def _expect(value: Any, kinds: Any, wanted: str, where: str) -> Any:
    if not isinstance(value, kinds):
        raise InputError(f"{where or 'the file'} must be {wanted}")
    return value


_hints = functools.cache(typing.get_type_hints)


def _build_section(kind: Any, value: Any, where: str) -> Any:
    prefix = f"{where}." if where else ""
    fields = {field.name: field for field in dataclasses.fields(kind)}
    given: dict[str, Any] = {}
    required = [n for n, f in fields.items() if f.default is f.default_factory is MISSING]
    if where and required and isinstance(value, list) and len(value) <= len(fields):
        value = dict(zip(fields, value, strict=False))  # as in `arena: [800, 600]`
    for key, item in _expect(value, Mapping, "'key: value' entries", where).items():
        name = choose(key, fields, f"key in {where}:" if where else "key")
        built = build(_hints(kind)[name], item, prefix + name)
        if given.setdefault(name, built) != built:
            raise InputError(f"{prefix}{name} is given twice")
    for name in required:
        if name not in given:
            raise InputError(f"{prefix}{name} is missing")
    try:
        return kind(**given)
    except InputError as error:
        raise InputError(f"{where}: {error}" if where else str(error)) from None


def _number(kind: type, text: str, where: str) -> float:
    if kind is int and re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+", text):
        text = re.sub("[, ]", "", text)
    elif re.fullmatch(r"[-+]?[1-9]\d{0,2}" + (r"\." if kind is int else ",") + r"\d{3}", text):
        raise InputError(f"{where} is '{text}', which may mean thousands or decimals")
    if kind is int and re.fullmatch(r"\d{1,40}", text):
        return int(text)
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise InputError(f"{where} is '{text}', but must be a {'whole ' * (kind is int)}number")
    return kind(number)
