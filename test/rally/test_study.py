import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from scipy import stats

from command_line import refusal, run_json
from swarmlead import InputError, evaluate, load_policy, run_study
from swarmlead.lead.study import Job, Result, Study
from swarmlead.lead.study_tables import cell_rows, t_test_rows

TINY = {"methods": ["ga"], "sizes": [10, 20], "shares": [10, 20], "steps": 150, "trials": 4}


def test_the_command_writes_tables_tests_figures_and_champions(tmp_path):
    options = "--sizes 10,20 --shares 10%,20% --steps 150 --trials 4 --repeats 2 --methods ga"
    cells = run_json("study", *options.split(), "--out", tmp_path)["cells"]
    assert [(cell["model"], cell["leaders"], cell["trials"]) for cell in cells] == [
        (model, leaders, 8) for model in ("baseline", "ga") for leaders in (1, 2, 2, 4)
    ]
    tests = list(csv.DictReader((tmp_path / "t_tests.csv").read_text().splitlines()))
    assert sorted(row["between"] for row in tests) == ["models"] * 4 + ["sizes"] * 4
    figures = {path.stem for path in tmp_path.glob("*.png")}
    assert figures == {"percent_reached", "errors", "leaders", "training"}
    assert "| ga, 20 agents |" in (tmp_path / "tables.md").read_text()
    assert load_policy(tmp_path / "champions" / "ga-4-of-20-2.json").training["method"] == "ga"


def test_tables_hold_figures_known_on_paper():
    reached = {"baseline": (0, 10, 20), "ga": (70, 80, 90)}
    results = (
        Result(Job(model, 50, 2, 0), (1, 2, 9), values, (1, 1, 1), (400, 90, 29, 20, 25))
        for model, values in reached.items()
    )
    study = Study("swarmlead-study", {}, tuple(results))
    cell, (test,) = cell_rows(study)[1], t_test_rows(study)
    assert (cell["share"], cell["percent_reached"], cell["generations_to_converge"]) == (4, 80, 3)
    assert (cell["min_error"], cell["median_error"], cell["max_error"]) == (1, 2, 9)
    assert cell["standard_error"] == pytest.approx(10 / np.sqrt(3))
    assert test["t"] == pytest.approx(-70 / np.sqrt(200 / 3))
    assert test["p"] == pytest.approx(2 * stats.t.cdf(test["t"], 4))


def test_a_stopped_study_runs_only_what_is_missing(tmp_path):
    def stop(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_study(tmp_path / "stopped", progress=stop, **TINY)
    seen = []
    resumed = run_study(tmp_path / "stopped", progress=lambda n, _: seen.append(n), **TINY)
    assert seen == [6, 7, 8]
    assert resumed.results == run_study(tmp_path / "whole", workers=1, **TINY).results
    with pytest.raises(InputError, match="trials was 4, not 5"):
        run_study(tmp_path / "stopped", **TINY | {"trials": 5})


def test_a_share_without_a_leader_is_refused(tmp_path):
    assert "no leader" in refusal("study", "--sizes", 10, "--shares", 1, cwd=tmp_path)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    shared += [f"--scheduler-file={folder / 'scheduler.json'}"]
    worker = ["dask_worker", "--nthreads=1", "--no-nanny", f"--local-directory={folder}"]
    with ExitStack() as stack:
        processes = []
        for name, *options in (["dask_scheduler", "--port=0"], worker, worker):
            command = [sys.executable, "-m", f"distributed.cli.{name}", *options, *shared]
            processes.append(stack.enter_context(subprocess.Popen(command)))
            stack.callback(processes[-1].kill)
        with distributed.Client(scheduler_file=folder / "scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1:]


def test_a_study_on_a_cluster_equals_a_local_one(cluster, tmp_path):
    remote = run_study(tmp_path / "remote", cluster=cluster[0].scheduler.address, **TINY)
    assert remote == run_study(tmp_path / "local", **TINY)


def test_a_killed_worker_changes_no_result(cluster):
    client, workers = cluster
    held = []

    def kill_one(done, total):
        if workers[0].poll() is None:
            held.append(min(map(len, client.processing().values())))
            os.kill(workers[0].pid, signal.SIGKILL)
            while workers[0].poll() is None:
                time.sleep(0.01)

    remote = evaluate(trials=80, cluster=client.scheduler.address, progress=kill_one)
    assert held[0] > 0
    assert remote.errors.tolist() == evaluate(trials=80).errors.tolist()
