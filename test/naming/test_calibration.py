import numpy as np
import pytest

from command_line import run_json
from known_swarms import file_of
from swarmlead import InputError, identify
from swarmlead.calibration.cast import LEADER, Dice, Order
from swarmlead.calibration.kinds import KINDS, Trial, damaged, draw_swarm
from swarmlead.calibration.training import calibrate, draw_examples
from swarmlead.observe.naming.model import SHIPPED, load_model


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_leaders_only_when_asked(kind):
    for led in (True, False):
        swarm = draw_swarm(Dice(7), kind, Order(20, 120, led))
        assert swarm.places.shape == (120, 20) and np.isfinite(swarm.places).all()
        assert (swarm.roles == LEADER).any() == led


def test_the_truth_follows_swaps_and_breaks():
    places = file_of() @ [1, 1j]
    roles = np.zeros(places.shape, np.int8)
    roles[:, 0] = LEADER
    trial = damaged(Dice(0), Trial(places, roles), swaps=5, breaks=2)
    assert trial.places.shape[1] > 5
    assert (trial.places[trial.roles == LEADER] == places[:, 0]).all()


def test_examples_do_not_depend_on_the_workers():
    for one, other in zip(draw_examples(6, 1, workers=1), draw_examples(6, 1, 3), strict=True):
        assert (one.periods[0].inputs == other.periods[0].inputs).all()


def test_calibrate_writes_a_model_that_identify_can_use(tmp_path):
    with pytest.raises(InputError, match="at least 100"):
        calibrate(runs=5)
    assert run_json("calibrate", "--out", tmp_path / "model.npz", "--runs", 100)["runs"] == 100
    assert identify(file_of(), model=tmp_path / "model.npz").ranking[0][0] == "0"


def test_a_model_is_plain_data_and_anything_else_is_refused(tmp_path):
    path, arrays = tmp_path / "model.npz", dict(np.load(SHIPPED, allow_pickle=False))
    load_model(SHIPPED).save(path)
    assert all((np.load(path)[name] == array).all() for name, array in arrays.items())
    for changes, cause in (
        ({"version": 99}, "version 99"),
        ({"scorer0.0": np.array([{}], object)}, "not a model"),
        ({"scorer0.0": np.zeros((3, 3))}, "not a model"),
        ({"overall.0": np.zeros((3, 3))}, "not a model"),
    ):
        np.savez(path, **arrays | changes)
        with pytest.raises(InputError, match=cause):
            load_model(path)
