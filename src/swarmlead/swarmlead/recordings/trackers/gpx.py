"""GPX, as GPS loggers and watches write it: one file for each individual."""

from pathlib import Path
from xml.etree.ElementTree import iterparse

import pyarrow as pa

from swarmlead.errors import InputError
from swarmlead.recordings.arrow import text_to_arrow
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.samples import HEIGHT, Samples
from swarmlead.recordings.tables.cells import ArrowTable
from swarmlead.recordings.tables.read import read_table


def read_gpx(path: Path, options: ReadOptions) -> Samples:
    points, has_height = [], False
    with path.open("rb") as file:
        for _, element in iterparse(file):
            if element.tag.rpartition("}")[2] == "trkpt":
                time = element.findtext("{*}time", "")
                points.append((time, element.get("lon", ""), element.get("lat", "")))
                has_height |= element.find("{*}ele") is not None
                element.clear()
    if not points:
        raise InputError("it has no track points")
    columns = [pa.chunked_array([text_to_arrow(cells)]) for cells in zip(*points, strict=True)]
    table = ArrowTable(["time", "lon", "lat"], "GPX", columns.__getitem__, "point")
    samples = read_table(table, options)
    samples.notes += [HEIGHT] * has_height
    return samples
