import csv

import pytest

from command_line import refusal, run, run_json
from known_swarms import file_of, timed
from swarmlead import write_tidy

IDS = ["=boss()", "b", "c", "d", "e"]


@pytest.fixture
def walk(tmp_path):
    write_tidy(tmp_path / "walk.csv", timed(file_of(), IDS))
    return tmp_path / "walk.csv"


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_it_prints_json_and_writes_tables_and_a_page(walk, tmp_path):
    result = run_json("identify", walk, "--out", tmp_path / "out", "--report", tmp_path / "a.html")
    assert result["leaders"] == ["=boss()"]
    assert sorted(entry["id"] for entry in result["ranking"]) == IDS
    ranking, timeline, influence, group = (
        rows(tmp_path / "out" / f"{name}.csv")
        for name in ("ranking", "timeline", "influence", "group")
    )
    assert [row["named"] for row in ranking] == list("10000")
    assert {row["id"] for row in timeline if row["leads"] == "1"} == {"'=boss()"}
    assert [row["delay"] for row in influence if row["follower"] == "b"] == ["0.4"]
    assert float(group[9]["speed"]) == pytest.approx(10, rel=0.1)
    assert "Leader: =boss()" in (tmp_path / "a.html").read_text()


def test_it_explains_in_words_and_takes_hints(walk):
    text = run("identify", walk, "--follows", "=boss()").stdout
    assert text.startswith("Leader: =boss() (")
    assert "Followed by" in text and "0 for, 1 against" in text and "polarisation" in text


def test_cannot_tell_is_no_error(walk):
    result = run_json("identify", walk, "--from", 10, "--to", 11)
    assert (result["ranking"], result["leaders"]) == ([], [])
    assert result["reason"].startswith("too short: 10 frames")


def test_each_sums_up_by_individual(walk, tmp_path):
    others = [tmp_path / "again.csv", tmp_path / "reversed.csv"]
    for path, ids in zip(others, (IDS, IDS[::-1]), strict=True):
        write_tidy(path, timed(file_of(seed=1), ids))
    result = run_json("identify", "--each", walk.parent, "--out", tmp_path / "out")
    assert result["leaders"] == ["=boss()"]
    assert [trial["leaders"] for trial in result["trials"]] == [["=boss()"], ["e"], ["=boss()"]]
    assert [row["named"] for row in rows(tmp_path / "out" / "individuals.csv")] == list("21000")
    assert rows(tmp_path / "out" / "reversed" / "ranking.csv")[0]["id"] == "e"


def test_bad_requests_are_refused_and_the_recording_is_kept(walk, tmp_path):
    recording = walk.rename(tmp_path / "group.csv")
    before = recording.read_bytes()
    assert "overwrite" in refusal("identify", recording, "--out", tmp_path)
    assert ".html" in refusal("identify", recording, "--report", recording)
    assert recording.read_bytes() == before
