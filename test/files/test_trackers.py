"""Each tracker's files, made here as its writer lays them out, and Python objects."""

import json
import os
import pickle

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from swarmlead import InputError, load_recording

PARTS = np.arange(48.0).reshape(4, 2, 3, 2) + 1  # frame, individual, body part, xy
PARTS[1, 0, 0] = PARTS[2, 1] = np.nan
NAMES, NODES = ["ann", "bob"], ["head", "neck", "tail"]
XY = PARTS[:, :, 2]
MEAN = np.ma.masked_invalid(PARTS).mean(axis=2).filled(np.nan)


def check_parts(source):
    assert load_recording(source).ids == tuple(NAMES)
    assert_allclose(load_recording(source).dense(), MEAN)
    tail = load_recording(source, bodypart="Tail", fps=2)
    assert_allclose(tail.dense(), XY)
    assert tail.times.tolist() == [0, 0.5, 1, 1.5]
    with pytest.raises(InputError, match="no body part 'wing', only head, neck, tail"):
        load_recording(source, bodypart="wing")


def deeplabcut_frame():
    values = np.concatenate([PARTS, np.full((4, 2, 3, 1), 0.9)], axis=3)
    values[2, 1] = 0
    values[3, 0, 0, 2] = 0.1
    levels = [["net"], NAMES, NODES, ["x", "y", "likelihood"]]
    columns = pd.MultiIndex.from_product(
        levels, names=["scorer", "individuals", "bodyparts", "coords"]
    )
    frame = pd.DataFrame(values.reshape(4, -1), columns=columns)
    for coordinate in levels[3]:
        frame["net", "single", "corner", coordinate] = 1.0
    return frame


def test_deeplabcut_csv_and_data_frame(tmp_path):
    frame = deeplabcut_frame()
    check_parts(frame)
    for style in ({}, {"sep": ";", "decimal": ","}):
        frame.to_csv(tmp_path / "video.csv", **style)
        check_parts(tmp_path / "video.csv")
    assert_allclose(
        load_recording(frame, min_confidence=0.5).dense()[3, 0], PARTS[3, 0, 1:].mean(0)
    )
    frame.xs("ann", axis=1, level="individuals").to_csv(tmp_path / "alone.csv")
    assert load_recording(tmp_path / "alone.csv").ids == ("alone",)


def write_pandas_table(path, frame, keys):
    with h5py.File(path, "w") as file:
        group = file.create_group("df_with_missing")
        group.attrs["pandas_type"] = np.bytes_(b"frame_table")
        row = [("index", "<i8"), ("values_block_0", "<f8", (frame.shape[1],))]
        group["table"] = np.array(list(zip(frame.index, frame.values, strict=True)), row)
        group["table"].attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(keys, 0))


def test_deeplabcut_hdf5_in_both_layouts(tmp_path):
    frame = deeplabcut_frame()
    write_pandas_table(tmp_path / "table.h5", frame, list(frame.columns))
    check_parts(tmp_path / "table.h5")
    with h5py.File(tmp_path / "fixed.h5", "w") as file:
        group = file.create_group("tracks")
        group.attrs.update(pandas_type="frame", nblocks=1, block0_items_nlevels=4)
        group["axis1"], group["block0_values"] = np.arange(4), frame.values
        for level in range(4):
            group[f"block0_items_level{level}"] = np.array(list(frame.columns.levels[level]), "S")
            group[f"block0_items_label{level}"] = frame.columns.codes[level]
    check_parts(tmp_path / "fixed.h5")


@pytest.mark.parametrize("dims", [None, ["frame", "track", "node", "xy"]])
def test_sleap_analysis(tmp_path, dims):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["tracks"] = PARTS if dims else PARTS.transpose(1, 3, 2, 0)
        file["tracks"].attrs.update({"dims": json.dumps(dims)} if dims else {})
        file["track_names"], file["node_names"] = np.array(NAMES, "S"), np.array(NODES, "S")
    check_parts(path)


def test_sleap_csv(tmp_path):
    rows = [
        {"track": name, "frame_idx": frame, "instance.score": 1}
        | {
            f"{node}.{a}": v
            for n, node in enumerate(NODES)
            for a, v in zip("xy", PARTS[frame, one, n], strict=True)
        }
        for frame in range(4)
        for one, name in enumerate(NAMES)
    ]
    pd.DataFrame([*rows, rows[0] | {"track": None}]).to_csv(path := tmp_path / "a.csv", index=False)
    check_parts(path)
    assert "1 instance without a track set aside" in load_recording(path).notes


def test_sleap_project_with_a_correction(tmp_path):
    def records(names, rows):
        return np.rec.fromrecords(rows, names=names)

    predicted = np.nan_to_num(PARTS).reshape(-1, 2)
    predicted[:3] = 99
    skeleton = {"nodes": [{"id": 2}, {"id": 0}, {"id": 1}]}
    about = {"skeletons": [skeleton], "nodes": [{"name": NODES[n]} for n in (1, 2, 0)]}
    with h5py.File(path := tmp_path / "a.slp", "w") as file:
        file.create_group("metadata").attrs.update(format_id=1.2, json=json.dumps(about))
        file["tracks_json"] = np.array([json.dumps([0, name]) for name in NAMES], "S")
        spans = [(0, f, 2 * f + (f > 0), 2 * f + 3) for f in range(4)]
        file["frames"] = records("video,frame_idx,instance_id_start,instance_id_end", spans)
        instances = [(0, 0, 0), *((1, n % 2, 3 * n) for n in range(8))]
        file["instances"] = records("instance_type,track,point_id_start", instances)
        file["points"] = records("x,y,visible", [(x, y, True) for x, y in PARTS[0, 0]])
        file["pred_points"] = records(
            "x,y,visible,score", [(x, y, x > 0, 1.0) for x, y in predicted]
        )
    check_parts(path)


@pytest.mark.parametrize("plural", ["", "s"])
def test_movement_data_set(plural):
    xarray = pytest.importorskip("xarray")
    dims = ["time", "space", f"keypoint{plural}", f"individual{plural}"]
    coords = dict(zip(dims, [np.arange(4), ["x", "y"], NODES, NAMES], strict=True))
    scores = (dims[:1] + dims[2:], np.broadcast_to([[0], [0], [1]], (4, 3, 2)))
    arrays = {"position": (dims, PARTS.transpose(0, 3, 2, 1)), "confidence": scores}
    data = xarray.Dataset(arrays, coords, {"time_unit": "frames", "source_software": "SLEAP"})
    check_parts(data)
    assert_allclose(load_recording(data, min_confidence=0.5).dense(), XY)
    assert_allclose(load_recording(data.position.sel({dims[2]: "tail"})).dense(), XY)
    assert load_recording(data.sel({dims[3]: "bob"})).ids == ("bob",)


def test_arrays_and_data_frames():
    assert_allclose(load_recording(XY).dense(), XY)
    assert_allclose(load_recording(np.ma.masked_invalid(XY)).dense(), XY)
    assert load_recording(XY.tolist(), fps=4).times[1] == 0.25
    assert "height set aside" in load_recording(np.ones((2, 2, 3))).notes
    index = pd.MultiIndex.from_product(
        [pd.date_range("2024", periods=4, freq="2s", tz="UTC"), NAMES], names=["time", "id"]
    )
    long = pd.DataFrame(XY.reshape(-1, 2), index, ["x", "y"])
    flat = long.reset_index()
    for source in (long, flat, long.unstack(), flat.sample(frac=1, random_state=0), pa.table(flat)):
        recording = load_recording(source)
        assert (recording.ids, recording.times.tolist()) == (tuple(NAMES), [0, 2, 4, 6])
        assert_allclose(recording.dense(), XY)
    for bad in (np.ones((3, 4)), None, [], {"t": 1}, pd.DataFrame(), np.ones((0, 2, 2))):
        with pytest.raises(InputError):
            load_recording(bad)


def test_idtracker_in_each_format(tmp_path):
    about = {"frames_per_second": np.int64(4), "identities_labels": NAMES}
    data = about | {
        "trajectories": np.asfortranarray(XY),
        "video_paths": [tmp_path],
        "areas": {"mean": XY[0]},
    }
    (folder := tmp_path / "trajectories" / "trajectories_csv").mkdir(parents=True)
    np.save(tmp_path / "a.npy", data)
    for protocol in (2, 5):
        (tmp_path / f"{protocol}.pickle").write_bytes(pickle.dumps(data, protocol))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["trajectories"] = XY
        file.attrs.update(about)
    wide = np.column_stack([np.arange(4) / 4, XY.reshape(4, 4)])
    np.savetxt(
        folder / "trajectories.csv", wide, "%.3f", ",", header="time,x1,y1,x2,y2", comments=""
    )
    (folder / "attributes.json").write_text(json.dumps(about, default=int))
    for name in ("a.npy", "2.pickle", "5.pickle", "a.h5", "."):
        recording = load_recording(tmp_path / name)
        assert (recording.source, recording.ids, recording.unit) == (
            "idtracker.ai",
            tuple(NAMES),
            "px",
        )
        assert recording.times.tolist() == [0, 0.25, 0.5, 0.75]
        assert_allclose(recording.dense(), XY)


def test_a_pickle_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "a.npy", {"trajectories": Trap()})
    (tmp_path / "a.pickle").write_bytes(pickle.dumps(Trap()))
    np.savez(tmp_path / "a.npz", X=np.array([Trap()]), Y=np.zeros(1), frame=np.zeros(1))
    write_pandas_table(tmp_path / "a.h5", deeplabcut_frame(), Trap())
    for name in ("a.npy", "a.pickle", "a.npz", "a.h5"):
        with pytest.raises(InputError, match="pickle"):
            load_recording(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("suffix", ["npz", "csv"])
def test_trex(tmp_path, suffix):
    for one in range(2):
        frames = np.arange(one, 4)  # the second is found a frame later
        x, y = np.nan_to_num(XY[frames, one], nan=5).T  # where missing, TRex may interpolate
        fields = {
            "frame": frames,
            "time": np.float32(frames / 30),
            "missing": np.isnan(XY[frames, one, 0]) * 1.0,
        }
        fields |= {"X": x + 1, "Y": y, "X#wcentroid": x, "Y#wcentroid": y}
        if suffix == "npz":
            np.savez(tmp_path / f"video_fish{one}.npz", **fields, frame_rate=[30])
            np.savez(tmp_path / f"video_posture_fish{one}.npz", frames=frames)
        else:
            table = pd.DataFrame(fields).rename(
                columns=lambda n: f"{n} (cm)" if n[0] in "XY" else n
            )
            table.to_csv(tmp_path / f"video_fish{one}.csv", index=False)
    recording, expected = load_recording(tmp_path), XY.copy()
    expected[0, 1] = np.nan
    assert (recording.ids, recording.unit) == (("0", "1"), "cm")
    assert_allclose(recording.times, np.arange(4) / 30, atol=1e-6)
    assert_allclose(recording.dense(), expected)
    head = load_recording(tmp_path, bodypart="head", fps=5)
    assert (head.xy[0, 0], head.times[1]) == (XY[0, 0, 0] + 1, 0.2)


def test_motchallenge(read, refused, tmp_path):
    truth = "1,1,10,20,4,6,1,1,0.9\n1,12,0,0,2,2,1,1,1\n1,3,5,5,5,5,0,7,1\n2,1,11,20,4,6,1,1,1\n"
    recording = read(truth, "gt.txt")
    assert (recording.ids, recording.times.tolist()) == (("1", "12"), [1, 2])
    assert recording.xy.tolist() == [[12, 23], [1, 1], [13, 23]]
    assert "detections" in refused("1,-1,10,20,4,6,0.9,-1,-1,-1\n", "det.txt")
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=25\n")
    assert read("1 1 10 20 4 6 -1 -1 -1 -1\n", "result.txt").times[0] == 0.04


@pytest.mark.parametrize("parents", ["", ",Parent" + "," * 12 + "\n"])
def test_motive(read, parents):
    def row(first, *cells):
        return ",".join([first, *cells]) + "\n"

    take = (
        "Format Version,1.25,Take Name,a,Total Exported Frames,2,Length Units,Millimeters\n\n"
        + row(",Type", *["Rigid Body"] * 9, *["Rigid Body Marker"] * 3)
        + row(",Name", *["bot 1"] * 6, *["021"] * 3, *["bot 1:Marker1"] * 3)
        + row(",ID", *"111111222333")
        + parents
        + row(",", *["Rotation"] * 3, *["Position"] * 9)
        + row("Frame,Time (Seconds)", *"XYZ" * 4)
        + "0,0.0,9,9,9,1,2,3,0,0,0,7,7,7\n1,0.5,,,,,,,4,5,6,,,\n"
    )
    recording = read(take)
    assert (recording.ids, recording.unit, recording.y_down) == (("bot 1", "021"), "mm", True)
    assert (recording.xy.tolist(), recording.missing) == ([[1, 3], [4, 6]], 2)
    z_up = read(take, x_column="X", y_column="Y")
    assert (z_up.xy.tolist(), z_up.y_down) == ([[1, 2], [4, 5]], False)


def test_damaged_and_foreign_files_are_named_as_such(tmp_path, refused):
    np.save(tmp_path / "a.npy", {"trajectories": XY})
    np.savez(tmp_path / "a.npz", X=XY, Y=XY)
    write_pandas_table(tmp_path / "a.h5", deeplabcut_frame(), [])
    pd.DataFrame({"t": [0], "x": [0], "y": [0]}).to_parquet(tmp_path / "a.parquet")
    for path in list(tmp_path.iterdir()):
        data = path.read_bytes()
        for size in (3, 40, len(data) // 2):
            assert "damaged" in refused(data[:size], f"cut{path.suffix}")
    np.savez(tmp_path / "weights.npz", layer=XY)
    assert "it holds layer" in refused((tmp_path / "weights.npz").read_bytes(), "weights.npz")
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("trajectories", (10**9, 100, 2), float, chunks=True)
    with pytest.raises(InputError, match="too many"):
        load_recording(tmp_path / "huge.h5")
