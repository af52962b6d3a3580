import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from command_line import COMMAND, refusal, run, run_json
from swarmlead import evaluate, simulate


def test_simulate_writes_the_run_that_python_gives(tmp_path):
    out, gif = tmp_path / "run.csv", tmp_path / "run.gif"
    options = "--agents 7 --leaders 3 --steps 20 --seed 4 --spread 15"
    told = run_json("simulate", "rally", *options.split(), "--out", out, "--animation", gif)
    expected = simulate(agents=7, leaders=3, steps=20, seed=4, spread=15)
    assert told["leaders"] == [str(leader) for leader in expected.leaders]
    assert told["goal"] == [0, 0]
    assert out.read_text().startswith("t,id,x,y,heading\n0,0,")
    table = np.loadtxt(out, delimiter=",", skiprows=1).reshape(21, 7, 5)
    assert table[:, 0, 0].tolist() == list(range(21))
    assert table[..., 2:] == pytest.approx(expected.poses, abs=5e-5)
    with Image.open(gif) as animation:
        assert animation.n_frames == 21


def test_evaluate_reports_what_python_gives():
    told = run_json("evaluate", "--policy", "baseline", "--leaders", 9, "--trials", 5, "--seed", 2)
    expected = evaluate(policy="baseline", leaders=9, trials=5, seed=2)
    assert told["percent_reached"] == expected.percent_reached
    assert told["median_error"] == expected.median_error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evaluate --policy nothing.json", "nothing.json"),
        ("evaluate --scenario flock", "needs a rally"),
        ("evaluate --agents 5 --leaders 9", "fewer than agents"),
        ("simulate rally --agents 1000000", "over the limit"),
        ("simulate rally --animation run.mp4", ".gif"),
    ],
)
def test_bad_input_is_named(arguments, cause, tmp_path):
    assert cause in refusal(*arguments.split(), cwd=tmp_path)


def test_a_refusal_is_one_json_object_too():
    assert "trials" in json.loads(run("evaluate", "--trials", 0, "--json").stdout)["error"]


def test_ctrl_c_ends_long_work_without_a_traceback():
    command = [*COMMAND, "evaluate", "--trials", "1000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not process.stderr.readline().startswith("Trials: "):
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def test_help_loads_no_heavy_library():
    code = "import sys, swarmlead_cli.main as m; m.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "numba", "pandas", "matplotlib", "rclpy"} & set(loaded)
