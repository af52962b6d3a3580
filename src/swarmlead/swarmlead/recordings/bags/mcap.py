"""Read an MCAP file from front to back, which needs no index and so survives a crash."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from swarmlead.errors import InputError
from swarmlead.recordings.limits import check_size

MAGIC = b"\x89MCAP0\r\n"
HEADER, FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK, MESSAGE_INDEX, CHUNK_INDEX = range(1, 9)
STATISTICS, SUMMARY_OFFSET, DATA_END = 0x0B, 0x0E, 0x0F
RECORD = struct.Struct("<BQ")  # opcode, length
MESSAGE_START = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
CHUNK_START = struct.Struct("<QQQI")  # first and last time, size, CRC
_LARGEST_RECORD = 1 << 30

Sink = Callable[[int, bytes], None]  # takes a message's time of recording and its bytes
Connect = Callable[[str, str], Sink | None]  # takes a topic and its type; None passes it over


def read_mcap(path: Path, connect: Connect) -> bool:
    """Hand each message to its topic's sink. Return whether the file was complete."""
    scan = _Scan(connect)
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise InputError(f"{path.name} is empty, or not an MCAP file")
        for opcode, body, whole in _records(file):
            if opcode == DATA_END:
                return True
            if opcode == CHUNK:
                scan.take_all(_unpacked(body, whole))
            elif whole:
                scan.take(opcode, body)
    return False


def _records(file: BinaryIO) -> Iterator[tuple[int, bytes, bool]]:
    while len(start := file.read(RECORD.size)) == RECORD.size and start[0]:
        opcode, length = RECORD.unpack(start)
        if opcode in (SCHEMA, CHANNEL, MESSAGE, CHUNK, DATA_END):
            body = file.read(min(length, _LARGEST_RECORD))
            if len(body) == _LARGEST_RECORD:
                check_size(length, "bytes in one chunk", _LARGEST_RECORD)
            yield opcode, body, len(body) == length
        else:
            file.seek(length, io.SEEK_CUR)


def _text(body: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + int.from_bytes(body[at : at + 4], "little")
    return body[at + 4 : end].decode(errors="replace"), end


def _unpacked(chunk: bytes, whole: bool) -> bytes:
    """A chunk's records. Of one that is cut off, what is there if it is not compressed."""
    compression, at = _text(chunk, CHUNK_START.size)
    records = chunk[at + 8 :]
    if not whole:
        return b"" if compression else records
    _, _, size, crc = CHUNK_START.unpack_from(chunk)
    if compression not in ("", "zstd", "lz4"):
        raise InputError(f"its compression '{compression[:20]}' is not read")
    if compression:
        check_size(size, "bytes in one chunk", _LARGEST_RECORD)
        records = pa.decompress(records, size, compression, asbytes=True)
    if crc and zlib.crc32(records) != crc:
        raise InputError("it is damaged: the checksum of a chunk is wrong")
    return records


class _Scan:
    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._types: dict[int, str] = {}
        self._sinks: dict[int, Any] = {}

    def take_all(self, records: bytes) -> None:
        at, size, sinks = 0, len(records), self._sinks
        unpack = struct.Struct("<BQHIQ").unpack_from  # a record's start, and a message's
        while at + 23 <= size:
            opcode, length, channel, _, logged = unpack(records, at)
            start, at = at + 9, at + 9 + length
            if at > size:
                break
            if opcode != MESSAGE:
                self.take(opcode, records[start:at])
            elif sink := sinks.get(channel):
                sink(logged, records[start + 22 : at])

    def take(self, opcode: int, body: bytes) -> None:
        number = int.from_bytes(body[:2], "little")
        if opcode == SCHEMA:
            self._types[number] = _text(body, 2)[0]
        elif opcode == CHANNEL and number not in self._sinks:
            topic, at = _text(body, 4)
            kind = self._types.get(int.from_bytes(body[2:4], "little"), "")
            self._sinks[number] = _text(body, at)[0] == "cdr" and self._connect(topic, kind)
        elif opcode == MESSAGE and (sink := self._sinks.get(number)):
            sink(MESSAGE_START.unpack_from(body)[2], body[MESSAGE_START.size :])
