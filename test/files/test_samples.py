"""Real files from the trackers, if `SWARMLEAD_SAMPLES` names a folder of them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from swarmlead import load_recording

SAMPLES = Path(os.environ.get("SWARMLEAD_SAMPLES", "samples"))
INDEX = SAMPLES / "expected.json"
EXPECTED = json.loads(INDEX.read_text()) if INDEX.exists() else {}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_file(name):
    expected, first = EXPECTED[name], EXPECTED[name]["first_valid"]
    part = expected["point"] if "body_parts" in expected else None
    recording = load_recording(SAMPLES / name, bodypart=part, resample=0)
    own_clocks = name.startswith(("movebank", "rosbag"))
    assert ("resampled" in load_recording(SAMPLES / name).summary()) == own_clocks
    assert len(recording.ids) == expected["individuals"]
    assert list(recording.ids) == (expected.get("ids") or list(recording.ids))
    assert len(recording.times) == expected.get("frames", expected.get("timestamps"))
    if expected["missing"] is None:
        assert len(recording.who) == expected["rows"]
    elif "rows" in expected:
        set_aside = expected.get("unreadable_times", 0) + expected["duplicate_rows"]
        assert len(recording.who) == expected["rows"] - expected["missing"] - set_aside
    else:
        assert recording.missing == expected["missing"]

    row = np.argmax(recording.who == (recording.ids.index(first["id"]) if first["id"] else 0))
    frame, xy = recording.frame_of_samples()[row], recording.xy[row]
    if expected["unit"] == "degrees":
        from pyproj import Proj

        lon, lat = (
            next(n for n in recording.notes if "north" in n)
            .split("longitude ")[1]
            .split(", latitude ")
        )
        plane = Proj(proj="aeqd", lon_0=lon, lat_0=lat, ellps="WGS84")
        assert_allclose(plane(*xy, inverse=True), [first["lon"], first["lat"]], atol=1e-7)
        return
    assert recording.unit == expected["unit"]
    assert_allclose(xy, [first["x"], first["z" if "optitrack" in name else "y"]], atol=1e-6)
    time = first.get("t", first.get("frame", 0) / expected.get("fps", 1))
    assert recording.times[frame] == pytest.approx(time, abs=1e-6)
    if part:
        mean = load_recording(SAMPLES / name)
        assert mean.missing == expected["missing_all_parts"]
        assert_allclose(
            mean.dense()[frame, recording.who[row]], expected["mean_of_parts_at_first_valid"]
        )
