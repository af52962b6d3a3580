"""Long and wide tables, as programs write them and as people save them again."""

import gzip
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from command_line import refusal, run_json
from swarmlead import InputError, Recording, load_recording, write_tidy

IDS, TIMES = ("7", "021", "Zoé"), [0, 0.5, 1, 1.5]
XY = (np.arange(24).reshape(4, 3, 2) * 250.25 - 3000).astype(float)
LONG = [["t", "id", "x", "y"]] + [
    [f"{t}", name, *(f"{v:.2f}" for v in XY[f, i])]
    for f, t in enumerate(TIMES)
    for i, name in enumerate(IDS)
]
WIDE = [["t", *(f"{name}_{axis}" for name in IDS for axis in "xy")]] + [
    [f"{t}", *(f"{v:.2f}" for v in XY[f].ravel())] for f, t in enumerate(TIMES)
]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def numbers(rows, spell):
    return [[spell(cell) if "." in cell else cell for cell in row] for row in rows]


def grouped(cell, thousands, mark):
    return f"{float(cell):,.2f}".translate(str.maketrans({",": thousands, ".": mark}))


SAVED = {
    "as it is": text,
    "Windows": lambda r: "\ufeff" + text(r, end="\r\n"),
    "old Mac": lambda r: text(r, end="\r"),
    "no last newline": lambda r: text(r)[:-1],
    "tabs": lambda r: text(r, "\t"),
    "aligned": lambda r: "# " + text([[cell.rjust(12) for cell in row] for row in r], " "),
    "spaces": lambda r: text(r, ", "),
    "quotes": lambda r: text([[f'"{cell}"' for cell in row] for row in r]),
    "decimal commas": lambda r: text(numbers(r, lambda c: c.replace(".", ",")), ";"),
    "quoted commas": lambda r: text(numbers(r, lambda c: f'"{c.replace(".", ",")}"')),
    "thousands points": lambda r: text(numbers(r, lambda c: grouped(c, ".", ",")), ";"),
    "thousands commas": lambda r: text(numbers(r, lambda c: grouped(c, ",", ".")), "\t"),
    "thousands spaces": lambda r: text(numbers(r, lambda c: grouped(c, "\xa0", ",")), ";"),
    "minus sign": lambda r: text(r).replace("-", "\N{MINUS SIGN}"),
    "brackets": lambda r: text(numbers(r, lambda c: f"({c[1:]})" if c[0] == "-" else c)),
    "title": lambda r: 'sep=,\n"Trial 3, x, y of fish",,\nRate,2\n\n' + text(r),
    "remarks": lambda r: (
        text(r[:3]) + "# lights off, 2 left\n  \n,,,\n" + text(r[3:]) + "The end\n"
    ),
    "totals": lambda r: text([*r, ["Total", *["1"] * (len(r[0]) - 1)]]),
    "joined": lambda r: text(r[:3]) + text(r[:1] + r[3:]),
    "trailing separator": lambda r: text(r[:1]) + text(r[1:], end=",\n"),
    "reversed columns": lambda r: text([row[::-1] for row in r]),
    "row numbers": lambda r: text([[str(n or ""), *row] for n, row in enumerate(r)]),
    "shuffled": lambda r: text(r[:1] + random.Random(0).sample(r[1:], len(r) - 1)),
    "sorted by id": lambda r: text(r[:1] + sorted(r[1:], key=lambda row: row[1])),
    "repeated": lambda r: text(r + r[2:4]),
}


def check(recording):
    assert recording.ids == IDS
    assert_allclose(recording.times, TIMES)
    assert_allclose(recording.dense(), XY)


@pytest.mark.parametrize("rows", [LONG, WIDE], ids=["long", "wide"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_saved_again_reads_the_same(read, rows, way):
    check(read(SAVED[way](rows)))


@pytest.mark.parametrize(
    ("header", "unit", "time_unit"),
    [
        ("Time (s),ID,X (mm),Y (mm)", "mm", "s"),
        ("time_s,track_id,pos_x_m,pos_y_m", "m", "s"),
        ("TIMESTAMP,Animal,xPos [cm],yPos [cm]", "cm", None),
        ("t,robot,field.pose.pose.position.x,field.pose.pose.position.y", None, None),
        ("seconds,sheep_id,easting,northing", "m", "s"),
        ("t,id,x,y\ns,,pixels,pixels", "px", "s"),
        ("t,Tier,x,y", None, None),
    ],
)
def test_the_usual_names_and_their_units(read, header, unit, time_unit):
    recording = read(f"{header}\n{text(LONG[1:])}")
    check(recording)
    assert (recording.unit, recording.time_unit) == (unit, time_unit)


@pytest.mark.parametrize(
    "header",
    [
        "time,x7,y7,x021,y021,x_Zoé,y_Zoé",
        "Time,7 X (m),7 Y (m),021 X (m),021 Y (m),Zoé X (m),Zoé Y (m)",
        "t,7.pos.x,7.pos.y,021.pos.x,021.pos.y,Zoé.pos.x,Zoé.pos.y",
        ",7,,021,,Zoé,\nt,x,y,x,y,x,y",
        ",x,y,x,y,x,y\nid,7,7,021,021,Zoé,Zoé\nt,,,,,,",
    ],
)
def test_wide_headers(read, header):
    check(read(f"{header}\n{text(WIDE[1:])}"))


def test_what_is_no_position_is_left_alone(read):
    recording = read("t,m_x,m_y,m_z,m_vel_x,m_vel_y,f_x,f_y\n0,1,2,9,9,9,3,4\n")
    assert recording.ids == ("f", "m")
    assert recording.xy.tolist() == [[3, 4], [1, 2]]
    assert "height set aside" in recording.summary()
    assert read("t,group_id,x1,y1,x2,y2\n0,g,1,2,3,4\n").ids == ("1", "2")
    assert read("t,a_x,a_y,b_x,b_y,center_x,center_y\n0,1,2,3,4,2,3\n").ids == ("a", "b")
    assert read("t,x_m,y_m,x_f,y_f\n0,1,2,3,4\n").ids == ("f", "m")
    assert read("t,id,goal_x,goal_y,x,y\n0,a,9,9,1,2\n").xy.tolist() == [[1, 2]]


def test_units_are_brought_together(read):
    recording = read("time (ms),id,x (m),y (cm)\n500,a,1,200\n")
    assert (recording.times[0], recording.xy.tolist(), recording.unit) == (0.5, [[1, 2]], "m")


def test_ids_stay_as_written(read):
    names = ["021", "21", "21.0", "1e3", "NA", "nan", "true"]
    assert set(read("t,id,x,y\n" + "".join(f"0,{name},1,2\n" for name in names)).ids) == set(names)


def test_an_id_that_numbers_the_rows_gives_way(read):
    assert read("ID,TRACK_ID,FRAME,POSITION_X,POSITION_Y\n1,5,0,1,1\n2,5,1,2,2\n").ids == ("5",)


def test_ids_of_unknown_name_are_found_on_clocks_that_differ(read):
    rows = [f"{n / 2},fed,{'ab'[n % 2]},{n / 10},{9 * (n % 2)}\n" for n in range(20)]
    assert read("t,state,Tier,x,y\n" + "".join(rows)).ids == ("a", "b")
    rows = [f"{n},{'ab'[n % 2]},{n % 7},0\n" for n in range(50)]
    assert read("t,state,x,y\n" + "".join(rows)).ids == ("run",)


def test_options_name_the_columns(read, refused):
    odd = text([["wann", "wer", "links", "oben"], *LONG[1:]])
    assert "--x-column" in refused(odd)
    check(read(odd, time_column="WANN", id_column="wer", x_column="links", y_column="oben"))
    assert "no header" in refused(text(LONG[1:]))
    check(read(text(LONG[1:]), time_column="1", id_column="2", x_column="3", y_column="4"))


def test_body_parts_in_columns_and_in_rows(read, refused):
    columns = "t,id,head_x,head_y,tail_x,tail_y\n0,a,1,2,3,4\n"
    assert "--bodypart" in refused(columns)
    assert read(columns, bodypart="tail").xy.tolist() == [[3, 4]]
    rows = "t,id,keypoint,x,y\n0,a,head,1,2\n0,a,tail,3,4\n1,a,head,,\n1,a,tail,5,6\n"
    assert read(rows).xy.tolist() == [[2, 3], [5, 6]]
    assert read(rows, bodypart="head").missing == 1


def test_frames_and_rates(read):
    frames = "frame,id,x,y\n10,a,1,1\n11,a,2,2\n"
    assert read(frames).time_unit == "frames"
    assert read(frames, fps=4).times.tolist() == [2.5, 2.75]
    assert read("t,x,y\n10,1,1\n12,2,2\n", fps=4).times.tolist() == [2.5, 3]
    played = "seconds,x,y\n0.033,1,1\n0.067,1,1\n0.1,1,1\n0.167,1,1\n"
    assert_allclose(read(played, fps=5).times, [0.2, 0.4, 0.6, 1])


def test_thousands_or_decimals(read, refused):
    unclear = "t\tid\tx\ty\n0\ta\t1,234\t2,345\n"
    assert "line 2, column 'x': '1,234'" in refused(unclear)
    assert read(unclear, decimal="point").xy.tolist() == [[1234, 2345]]
    assert read(unclear.replace("\t", ";")).xy.tolist() == [[1.234, 2.345]]
    assert read(unclear.replace("2,345", "2,5")).xy.tolist() == [[1.234, 2.5]]
    assert "--decimal" in refused("t;id;x;y\n0;a;987;1\n1;a;1.002;1\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("\n\n", "it is empty"),
        ("t,id,x,y\n", "no rows"),
        ("t,id,x,y\n0,a,,\n", "no position"),
        ("t,id,x\n0,a,1\n", "no columns of x and y"),
        ("id,x,y\na,1,2\n", "--time-column"),
        ("t,a_x,a_y,b_x\n0,1,2,3\n", "'b_x' has no x or y"),
        ("t,x,y,x,y\n0,1,2,3,4\n", "2 columns called 'x'"),
        ("t,id,x,y\n0,a,1,2\n\n1,a,about 3,4\n", "line 4, column 'x': 'about 3' is not a number"),
        ("t,id,x,y\n0,a,1,2\n0,a,1,3\n", "'a' is in two places at time 0: (1, "),
        (
            "t,id,x,y\n0,a,1,2\n1,a,3",
            "cut off in its last line, '1,a,3'",
        ),
        ("t,x,y\n" + "0,1.25,2.25\n" * 40 + "1,1.25,2.2", "cut off in its last line"),
        ("t,a_head_x,a_head_y,a_tail_x,a_tail_y\n0,1,2,3,4\n", "--bodypart"),
        ("t,id,x,y\n0,a,1,5,2,5\n1,a,1,5,2,5\n", "line 2 has 6 cells"),
        ("t,id,x,y\n" + "soon,a,1,2\n" * 9, "9 rows have no readable time"),
        ("t,id,x,y\n0,a,1,2\n1,,1,2\n2,,1,2\n", "no id, the first in line 3"),
        ("t,id,x,y\n0,Zoé,1,2\n".encode("latin-1"), "not UTF-8"),
        ("t,id,x,y\n0,a,1,2\n".encode("utf-16"), "not UTF-8"),
        (random.Random(0).randbytes(5000), "no format"),
        ("Dear colleague\n", "no columns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_table_is_refused_with_its_cause(refused, content, cause):
    message = refused(content)
    assert cause in message
    assert "run.csv" in message


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.write(b"t,id,x,y\n0,a,1,2\n")
        file.truncate(5_000_000_000)
    with pytest.raises(InputError, match="the limit is 4,000,000,000"):
        load_recording(path)


@pytest.mark.parametrize("between", ["", "\n\n", ",,,\n", "0,0,0,0\r"], ids=repr)
def test_a_table_of_several_slices(read, between):
    rows = [f"{n // 4},{n % 4},{n},{-n if n % 1000 != 999 else ''}\n" for n in range(240_000)]
    recording = read("t,id,x,y\n" + "".join([*rows[:9], between, *rows[9:]]).rstrip())
    x = np.array([n for n in range(240_000) if n % 1000 != 999])
    assert_array_equal(recording.xy, np.column_stack([x, -x]))
    assert_array_equal(recording.who, x % 4)
    assert "no readable time" not in recording.summary()


def test_parquet_and_compressed_text(read, tmp_path):
    check(read(gzip.compress(text(LONG).encode()), "run.csv.gz"))
    frame = pd.DataFrame(LONG[1:], columns=LONG[0]).astype(
        {"t": float, "x": "float32", "id": "category"}
    )
    check(read(frame.to_parquet(row_group_size=5), "long.parquet"))
    check(
        read(
            pd.DataFrame(WIDE[1:], columns=WIDE[0]).astype(float).set_index("t").to_parquet(),
            "w.parquet",
        )
    )


def test_one_file_for_each_individual(tmp_path):
    for place, name in enumerate(IDS):
        (tmp_path / name).mkdir()
        rows = [["t", "x", "y"]] + [[t, *xy] for t, _, *xy in LONG[1 + place :: 3]]
        for path in (tmp_path / f"{name}.csv", tmp_path / name / "odom.csv"):
            path.write_text(text(rows), encoding="utf-8")
    check(load_recording(tmp_path))
    check(load_recording(tmp_path.glob("*/odom.csv")))
    assert "overwrite an input" in refusal("convert", tmp_path, "--out", tmp_path / "7.csv")


@given(
    st.lists(
        st.text(min_size=1).map(str.strip).filter(str.isprintable).filter(bool),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    st.randoms(use_true_random=False),
)
def test_the_tidy_file_reads_back_exactly(tmp_path, names, chance):
    random = np.random.default_rng(chance.getrandbits(32))
    xy = random.normal(size=(5, len(names), 2)) * 10.0 ** random.integers(-9, 9)
    xy[1:][random.random((4, len(names))) < 0.3] = np.nan
    write_tidy(tmp_path / "tidy.csv", Recording.from_array(xy, np.arange(5) / 3, names))
    back = load_recording(tmp_path / "tidy.csv", resample=0)
    assert_array_equal(back.times, np.arange(5) / 3)
    assert_array_equal(back.dense()[:, [back.ids.index(name) for name in names]], xy)


def test_convert(tmp_path):
    (tmp_path / "wide.csv").write_text(text(WIDE), encoding="utf-8")
    result = run_json("convert", tmp_path / "wide.csv", "--out", tmp_path / "tidy.csv")
    assert (result["individuals"], result["frames"]) == (3, 4)
    assert (
        (tmp_path / "tidy.csv")
        .read_text("utf-8")
        .startswith("t,id,x,y\n0,7,-3000,-2749.75\n0,021,")
    )
    assert "no such file" in refusal(
        "convert", tmp_path / "lost.csv", "--out", tmp_path / "tidy.csv"
    )


def test_text_is_read_without_the_slow_imports(tmp_path):
    for name, way in (("a.csv", "as it is"), ("b.csv", "thousands points"), ("c.csv", "remarks")):
        (tmp_path / name).write_text(SAVED[way](LONG), encoding="utf-8")
    code = "import sys, swarmlead; swarmlead.load_recording(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()
    assert not {"pandas", "numba", "h5py", "scipy", "rosbags"} & set(modules)
