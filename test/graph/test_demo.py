import json
import os
import re
import signal
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from PIL import Image

from command_line import COMMAND, refusal, run, run_json
from swarmlead import load_recording, simulate


def start_demo(folder, *arguments, **environment):
    return subprocess.Popen(
        [*COMMAND, "demo", *arguments],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def read_until(demo, pattern):
    return next(filter(None, (re.search(pattern, line) for line in demo.stderr)))[0]


def children_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    while not condition():
        time.sleep(0.05)


def test_the_swarm_arrives_and_the_observer_names_its_leaders(tmp_path):
    result = run_json("demo", "--headless", "--seed", 1, "--record", "bag", cwd=tmp_path)
    assert result["outcome"] == "arrived"
    assert result["percent_reached"] >= 90
    assert result["leaders"] == [f"robot_{n}" for n in simulate(seed=1, steps=1).leaders]
    assert set(result["named"]) == set(result["leaders"])
    assert result["closest_approach"] >= 0
    assert Image.open(tmp_path / result["picture"]).width > 600
    recording = load_recording(tmp_path / "bag")
    assert len(recording.ids) == 50
    assert len(recording.times) > 10 * result["seconds"]


def test_a_flock_flies_for_its_steps(tmp_path):
    done = run("demo", "--headless", "--scenario", "flock", "--steps", 50, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "The flock flew for 5 simulated seconds." in done.stdout
    assert (tmp_path / "swarmlead-demo.png").is_file()


def test_the_page_is_opened_and_ctrl_c_reports_the_run_so_far(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho noise; echo "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    arguments = ("--json", "--port", "0", "--speed", "0.5")
    desktop = {"DISPLAY": ":99", "BROWSER": str(browser), "SSH_CONNECTION": ""}
    with start_demo(tmp_path, *arguments, **desktop) as demo:
        try:
            address = read_until(demo, r"http://\S+")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                assert page.status == 200
            read_until(demo, "Progress")
            nodes = children_of(demo)
        finally:
            demo.send_signal(signal.SIGINT)
        output, errors = demo.communicate()
    assert demo.returncode == 130, errors
    assert json.loads(output)["outcome"] == "interrupted"
    assert (tmp_path / "opened").read_text().strip() == address
    assert not any(map(is_running, nodes))


@pytest.mark.timeout(240)
def test_no_node_outlives_a_killed_demo(tmp_path):
    with start_demo(tmp_path, "--headless", "--scenario", "flock", "--speed", "0.1") as demo:
        wait_until(lambda: len(children_of(demo)) == 3)
        nodes = children_of(demo)
        demo.kill()
    wait_until(lambda: not any(map(is_running, nodes)))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("--scenario", "ralley"), "ralley"), (("--picture", "run.doc"), "run.doc")],
)
def test_bad_input_is_named(tmp_path, arguments, cause):
    assert cause in refusal("demo", "--headless", *arguments, cwd=tmp_path)


def test_without_rclpy_it_says_what_to_do(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['rclpy'] = None")
    paths = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    advice = refusal("demo", env=os.environ | {"PYTHONPATH": paths}, cwd=tmp_path)
    assert "swarmlead simulate rally" in advice
