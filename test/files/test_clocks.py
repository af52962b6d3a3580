"""Dates, GPS positions, and clocks that differ."""

import tracemalloc
from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swarmlead import InputError, load_recording

SECONDS = [0, 1, 2, 3]
MOMENTS = [datetime(2024, 1, 31, 23, 59, 58) + timedelta(seconds=s) for s in SECONDS]


def table(*tracks, **options):
    """Individual n is at (2 t, n) at each of its times."""
    times = np.concatenate(tracks).astype(float)
    who = np.repeat(np.arange(len(tracks)), list(map(len, tracks)))
    return load_recording({"t": times, "id": who, "x": 2 * times, "y": who}, **options)


@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        ("timestamp", "%Y-%m-%dT%H:%M:%SZ"),
        ("timestamp", "%Y-%m-%d %H:%M:%S.000"),
        ("timestamp", "%Y-%m-%d %H:%M:%S UTC"),
        ("datetime", "%d/%m/%Y %H:%M:%S"),
        ("datetime", "%m/%d/%y %I:%M:%S %p"),
        ("datetime", "%d.%m.%Y %H:%M:%S"),
        ("datetime", "%d-%b-%Y %H:%M:%S"),
        ("datetime", "%a %B %d %H:%M:%S %Y"),
        ("datetime", "%Y%m%dT%H%M%S"),
        ("datetime", "%Y%m%d%H%M%S"),
        ("Date,Time", "%Y/%m/%d,%H:%M:%S"),
        ("time,date", "%H:%M:%S,%Y%m%d"),
    ],
)
def test_date_spellings(read, header, spelling):
    recording = read(f"{header},x,y\n" + "".join(f"{m:{spelling}},1,2\n" for m in MOMENTS))
    assert (recording.times.tolist(), recording.time_unit) == (SECONDS, "s")
    assert "time 0 is 2024-01-31 23:59:58" in recording.notes


def test_other_kinds_of_time(read):
    def times(header, cells):
        return read(f"{header},lon,lat\n" + "".join(f"{cell},1,2\n" for cell in cells)).times

    serials = [f"{(m - datetime(1899, 12, 30)) / timedelta(1):.8f}" for m in MOMENTS]
    assert times("timestamp", serials).tolist() == SECONDS
    assert times("time", [f"{m:%H:%M:%S}" for m in MOMENTS]).tolist() == SECONDS
    assert times("date,time", [f"{m:%Y-%m-%d,%H%M%S}" for m in MOMENTS]).tolist() == SECONDS
    assert times("time", ["00:59.5", "01:00.0"]).tolist() == [0, 0.5]
    assert times("time", ["2024-03-31 01:59:59+01:00", "2024-03-31 03:00:00 CEST"]).tolist() == [
        0,
        1,
    ]
    assert times("time", [1700000000000, 1700000000500]).tolist() == [1.7e9, 1.7e9 + 0.5]
    assert times("sec,nanosec", ["5,0", "5,500000000"]).tolist() == [5, 5.5]
    assert times("time", [45000.1, 45000.2]).tolist() == [45000.1, 45000.2]


def test_day_or_month_first(read, refused):
    days = "time,x,y\n01/02/2024 10:00,1,1\n02/02/2024 10:00,1,1\n"
    assert "'01/02/2024'" in refused(days)
    assert read(days, date_order="dmy").times[1] == 86_400
    assert read(days, date_order="mdy").times[1] == 31 * 86_400
    assert read(days.replace("02/02/2024 10", "01/02/2024 11")).times[1] == 3600


@pytest.mark.parametrize("lon", [10, 179.9995])
def test_degrees_become_metres(read, lon):
    east = (lon + 0.001 + 180) % 360 - 180
    log = f"t,lat,lon\n0,60,{lon}\n1,60.001,{lon}\n2,60,{east}\n3,0,0\n"
    recording = read(log)
    assert (recording.unit, recording.missing) == ("m", 1)
    # At 60 degrees on WGS 84, a degree is 111,412 m to the north and 55,800 m to the east.
    assert_allclose(recording.xy[1:] - recording.xy[0], [[0, 111.412], [55.8, 0]], atol=0.005)


def test_hemispheres_as_letters(read):
    signed = read("t,lat,lon\n0,-20.1,-10.1\n1,-20.2,-10.3\n").xy
    assert_allclose(read("t,lat,lon\n0,20.1°S,10.1 W\n1,20.2°S,10.3 W\n").xy, signed)
    assert_allclose(read("t,lat,N/S,lon,E/W\n0,20.1,S,10.1,W\n1,20.2,S,10.3,W\n").xy, signed)


def test_gpx(read):
    points = "".join(
        f'<trkpt lat="60.00{s}" lon="10"><ele>5</ele><time>2024-01-01T00:00:0{s}Z</time></trkpt>'
        for s in (0, 1)
    )
    gpx = (
        f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>'
    )
    recording = read(gpx, "ewe.gpx")
    assert (recording.ids, recording.times.tolist()) == (("ewe",), [0, 1])
    assert_allclose(np.diff(recording.xy, axis=0), [[0, 111.412]], atol=0.005)


def test_times_that_differ_by_rounding_are_one_frame():
    assert len(table(np.arange(100) / 10, [*np.arange(99) / 10, 9.9 + 1e-9]).times) == 100


def test_what_is_no_degree_is_refused(refused):
    assert "decimal degrees" in refused("t,lat,lon\n0,4807.038,1131.0\n")


def test_movebank(read):
    recording = read(
        "event-id,visible,timestamp,location-long,location-lat,tag-local-identifier,individual-local-identifier\n"
        '1,true,2011-02-11 17:30:00.000,,,"9","F1"\n'
        '2,true,2011-02-11 17:40:00.000,-73.86,42.79,"9","F1"\n'
        '3,false,2011-02-11 17:40:00.000,-70,40,"9","F1"\n'
        '4,true,2011-02-11 17:40:00.000,-73.87,42.79,"8","M2"\n'
        '5,true,2011-02-11 17:40:00.000,-73.87,42.79,"7",""\n'
    )
    assert (recording.source, recording.ids, recording.times.tolist()) == (
        "Movebank",
        ("F1", "M2"),
        [0, 600],
    )
    assert "1 row marked as not visible set aside" in recording.notes


def test_clocks_that_differ_are_resampled_and_long_gaps_stay():
    ticks = np.arange(100) / 10
    recording = table(ticks, np.delete(ticks, [20, *range(50, 60)]) + 0.03, ticks + 0.07)
    assert_allclose(recording.times, ticks)
    x = recording.dense()[..., 0]
    assert np.flatnonzero(np.isnan(x[:, 1])).tolist() == [0, *range(50, 61)]
    assert_allclose(
        recording.xy[:, 0], 2 * recording.times[recording.frame_of_samples()], atol=1e-9
    )
    assert "1 long gap left open" in recording.notes


def test_resampling_agrees_with_plain_interpolation():
    random = np.random.default_rng(1)
    times = np.cumsum(random.uniform(0.08, 0.12, (3, 90_000)), axis=1)
    x = random.normal(size=times.shape)
    order = random.permutation(times.size)
    columns = {"t": times, "id": np.indices(x.shape)[0], "x": x, "y": -x}
    recording = load_recording({name: values.ravel()[order] for name, values in columns.items()})
    for one in range(3):
        plain = np.interp(recording.times, times[one], x[one], left=np.nan, right=np.nan)
        assert_allclose(recording.dense()[1:-1, one, 0], plain[1:-1], atol=0.01)


def test_the_user_sets_the_rate_and_the_gap():
    tracks = [0, 1, 2, 3, 4, 5, 12], [0.5, 1.5, 2.5, 3.5, 4.5]
    assert len(table(*tracks, resample=0).times) == 12
    assert table(*tracks).times.tolist() == [0, 1, 2, 3, 4, 5, 12]
    assert len(table(*tracks, max_gap=7).times) == 13
    assert table(*tracks, resample=2).times[1] == 0.5
    with pytest.raises(InputError, match="too many"):
        table(*tracks, resample=1e9)


def test_clocks_differ_even_if_the_tracks_overlap_briefly():
    assert "resampled" in table(np.arange(300), 250.5 + 5 * np.arange(60)).summary()


def test_a_slower_clock_is_resampled():
    assert table(np.arange(41), np.arange(41), np.arange(0, 41, 2)).missing == 0


@pytest.mark.parametrize("count", [2, 5, 30])
@pytest.mark.parametrize("lost", [0.02, 0.3, 0.6])
@pytest.mark.parametrize("even", [True, False])
def test_gaps_on_a_shared_clock_stay_gaps(count, lost, even):
    random = np.random.default_rng(count)
    clock = np.arange(300) / 10 if even else random.exponential(size=300).cumsum()
    tracks = [clock[random.random(300) > lost] for _ in range(count)]
    recording = table(*tracks)
    assert len(recording.who) == sum(map(len, tracks))
    assert_array_equal(recording.times, np.unique(np.concatenate(tracks)))


@pytest.mark.parametrize("jitter", [0, 0.02])
def test_short_lived_ids_cost_no_more_than_their_samples(jitter):
    frame, seat = np.divmod(np.arange(200_000), 4)
    who = seat + 4 * (frame // 10)
    columns = {"t": frame / 10 + jitter * seat, "id": who, "x": seat, "y": frame}
    tracemalloc.start()
    recording = load_recording(columns)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(recording.ids), len(recording.times)) == (20_000, 50_000)
    assert peak < 100e6  # a dense array would take 16 GB
