import dataclasses
import errno
import json
import resource
import signal
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from command_line import refusal
from swarmlead import InputError, Scenario, load_policy, load_scenario, simulate
from swarmlead.files import CONFIG, atomic_path

ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
) | st.floats(0, 60)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("files") / "given"


def damage(data, document):
    """Replace one value, at any depth."""
    keys = list(document) if isinstance(document, dict) else range(len(document))
    key = data.draw(st.sampled_from(keys))
    if document[key] and isinstance(document[key], dict | list) and data.draw(st.integers(0, 4)):
        damage(data, document[key])
    else:
        document[key] = data.draw(ANYTHING)


@settings(max_examples=300)
@given(st.data())
def test_any_scenario_runs_or_is_refused(file, data):
    document = json.loads(json.dumps(dataclasses.asdict(load_scenario("lab"))))
    damage(data, document)
    file.write_text(yaml.safe_dump(document))
    with suppress(InputError):
        scenario = load_scenario(file)
        if scenario.agents < 100:
            assert 0 <= simulate(scenario, "baseline", steps=5).score.error < 1e9


@settings(max_examples=200)
@given(st.data())
def test_any_policy_runs_or_is_refused(file, data):
    document = json.loads((CONFIG / "policies" / "rally.json").read_text())
    damage(data, document)
    file.write_text(json.dumps(document))
    with suppress(InputError):
        assert 0 < simulate(policy=file, steps=5).score.error < 1000


@given(st.binary(max_size=40) | st.text("agents: -[]{}&*!|\n1", max_size=40).map(str.encode))
def test_any_bytes_load_or_are_refused_by_name(file, content):
    file.write_bytes(content)
    for load in (load_scenario, load_policy):
        try:
            load(file)
        except InputError as error:
            assert str(file) in str(error)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("agnets: 5", "'agnets'; did you mean 'agents'"),
        ("motion: {max_trun: 1}", "in motion: 'max_trun'; did you mean 'max_turn'"),
        ("motion: {max_turn: -1}", "motion: max_turn is -1.0, but must be from"),
        ("agents: 5\nleaders: 5", "must be fewer than agents"),
        ("agents: 5\nagents: 6", "line 2: 'agents' is given twice"),
        ("agents: 2.5", "must be a whole number"),
        ("goal_radius: 1,500", "thousands or decimals"),
        ("followers: {repulsion_radius: 40}", "must rise"),
        ("version: 2", "reads up to version 1"),
        ("", "empty"),
    ],
)
def test_a_scenarios_fault_is_named(file, text, cause):
    file.write_text(text)
    with pytest.raises(InputError, match=cause):
        load_scenario(file)


def test_a_scenario_as_people_type_it_equals_a_clean_one(file):
    text = "\ufeffAgents:\xa01,000\r\n\r\nGoal Radius: '7,5'\r\nMotion:\r\n  max-turn: 1e-1\r\n"
    file.write_text(text, encoding="utf-8", newline="")
    clean = Scenario().changed(agents=1000, goal_radius=7.5, motion={"max_turn": 0.1})
    assert load_scenario(file) == clean


def test_a_policy_survives_its_file(file):
    load_policy("rally").save(file)
    assert load_policy(file) == load_policy("rally")


def test_a_scenario_finds_the_policy_beside_it(tmp_path):
    load_policy("lab").save(tmp_path / "mine.json")
    (tmp_path / "room.yaml").write_text("policy: mine.json")
    assert load_policy(None, load_scenario(tmp_path / "room.yaml")) == load_policy("lab")


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_broken_write_leaves_the_old_file(tmp_path, fault):
    (tmp_path / "out").write_text("old")
    with pytest.raises(type(fault)), atomic_path(tmp_path / "out") as draft:
        draft.write_text("half")
        raise fault
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_command_that_runs_out_of_room_leaves_the_old_file(tmp_path):
    def allow_little():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    (tmp_path / "run.csv").write_text("old")
    command = ["simulate", "rally", "--steps", "3000", "--out", tmp_path / "run.csv"]
    assert "run.csv" in refusal(*command, preexec_fn=allow_little)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
