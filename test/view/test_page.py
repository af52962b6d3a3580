"""The page in headless Chromium, against the real graph. The tests share one run, in order."""

import http.client
import signal
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest

from ros_graph import running
from swarmlead.errors import InputError
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.browser.server import PageServer
from swarmlead_ros.graph import SimOptions, sim_graph
from view_browser import CHROMIUM, Tab, address, chromium

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")


@pytest.fixture(scope="module")
def run():
    graph = sim_graph(SimOptions(view=True, port=0, trial=False))
    with running(graph) as probe, chromium() as browser:
        url = address(probe)
        yield SimpleNamespace(
            probe=probe,
            browser=browser,
            url=url,
            tab=Tab(browser, url),
            states=probe.collect(wire.STATE, wire.NEWEST),
            status=probe.collect(wire.STATUS),
        )


def steps_later(run, steps):
    """The swarm's poses once the simulator has made that many more steps."""
    run.states.clear()
    first = run.probe.wait(lambda: run.states)[0].stamp
    run.probe.wait(lambda: run.states[-1].stamp >= first + steps * 10**8)
    return run.states[-1].poses


def set_speed(tab, speed):
    tab.page.click(f"#speeds [value='{speed}']")
    tab.page.wait_for_selector(f"#speeds [value='{speed}'][aria-pressed=true]")


def pause(tab):
    tab.page.click("#pause")
    tab.wait_for_text("#state", "Paused")


def resume(tab):
    tab.page.click("#pause")
    tab.wait_for_text("#state", "Running")


def test_the_swarm_moves(run):
    before, seen = run.tab.data("robots", "x", "y"), run.tab.pictures()
    steps_later(run, 5)
    run.tab.until(f"Bokeh.documents[0].get_model_by_name('link').drawn > {seen + 5}")
    assert np.shape(before) == (2, 50)
    assert run.tab.data("robots", "x", "y") != before


def test_a_click_moves_the_goal_and_the_swarm_follows(run):
    tab = run.tab
    pause(tab)
    centre = np.mean(tab.data("robots", "x", "y"), axis=1)
    goal = centre * (0.4, 1.0)  # to the side of the way to the first goal, which is the origin
    tab.click("overview", *goal)
    run.probe.wait(lambda: run.status and any(run.status[-1]["goal"]))
    assert run.status[-1]["goal"] == pytest.approx(goal, abs=0.1)
    set_speed(tab, 30)
    resume(tab)
    start = np.hypot(*(centre - goal))
    run.probe.wait(lambda: np.hypot(*(steps_later(run, 20)[:, :2].mean(0) - goal)) < start / 2)
    set_speed(tab, 1)
    assert np.ravel(tab.data("goal", "x", "y")).tolist() == run.status[-1]["goal"]


def test_the_switch_reveals_the_true_leaders(run):
    tab, truth = run.tab, run.probe.collect(wire.TRUTH)
    pause(tab)
    assert tab.data("truth", "x") == [[]]
    tab.page.check("#reveal")
    tab.until("Bokeh.documents[0].get_model_by_name('truth').data.x.length")
    rows = run.probe.wait(lambda: truth)[0]["ids"]
    assert np.array(tab.data("robots", "x"))[:, rows].tolist() == tab.data("truth", "x")
    resume(tab)


def test_a_hint_changes_the_ranking_and_can_be_taken_back(run):
    tab, hints = run.tab, run.probe.collect(observer_wire.HINTS)
    verdicts = run.probe.collect(observer_wire.LEADERS)
    tab.page.wait_for_selector("#ranking li")
    pause(tab)
    tab.page.select_option("#reliability", "0.99")
    ranked = tab.page.locator("#ranking .name").all_text_contents()
    x, y = tab.data("robots", "x", "y")
    xy = np.column_stack([x, y])
    room = np.sort(np.linalg.norm(xy[:, None] - xy, axis=2), axis=1)[:, 1]
    row = next(row for row in np.argsort(-room) if f"robot_{row}" not in ranked)
    name = f"robot_{row}"

    def chance():
        return dict(verdicts[-1].ranking)[name]

    run.probe.wait(lambda: verdicts and verdicts[-1].ranking)
    before = chance()
    tab.click("close_up", *xy[row])
    assert run.probe.wait(lambda: hints and hints[-1]) == (observer_wire.Mark(name, True, 0.99),)
    run.probe.wait(lambda: chance() > 2 * before + 0.01)
    raised = chance()
    pressed = tab.page.locator("#ranking li", has=tab.page.locator("[aria-pressed=true]"))
    tab.until("parseFloat(ranking.querySelector('li:has([aria-pressed=true]) b')?.textContent)")
    assert pressed.locator(".name").text_content() == name
    pressed.locator("[value=leads]").click()
    run.probe.wait(lambda: not hints[-1] and chance() < raised / 2)
    resume(tab)


def test_a_second_tab_stops_the_fleet_and_a_reloaded_one_starts_it(run):
    second = Tab(run.browser, run.url.replace("127.0.0.1", "localhost"))
    second.page.click("#stop")
    run.tab.wait_for_text("#state", "Stopped")
    second.page.close()
    stood = steps_later(run, 3)
    assert (steps_later(run, 3) == stood).all()
    run.tab.page.reload()
    run.tab.wait_for_text("#state", "Stopped")
    run.tab.page.click("#arm")
    run.tab.wait_for_text("#state", "Running")
    assert (steps_later(run, 3) != stood).any()
    assert not second.errors


def test_a_frozen_tab_is_sent_nothing_and_holds_nothing_up(run):
    page = run.tab.page
    page.evaluate("window.held = requestAnimationFrame, window.due = []")
    page.evaluate("() => { window.requestAnimationFrame = (draw) => due.push(draw) }")
    steps_later(run, 20)
    backlog = (
        "(link => link.picture.number - link.drawn)(Bokeh.documents[0].get_model_by_name('link'))"
    )
    assert page.evaluate(backlog) <= 3
    seen = run.tab.pictures()
    page.evaluate("window.requestAnimationFrame = held, due.forEach((draw) => held(draw))")
    run.tab.until(f"Bokeh.documents[0].get_model_by_name('link').drawn > {seen + 3}")


def test_names_stay_text(run):
    name = "<img src=x onerror=\"document.title='run'\"> $$x$$"
    send = run.probe.publisher(wire.NAMES)
    listed = run.tab.page.locator("#ranking .name", has_text="<img")
    run.tab.page.mouse.move(0, 0)
    run.probe.wait(listed.count, lambda: send({robot: f"{name} {robot}" for robot in range(50)}))
    assert listed.first.text_content().startswith(name)
    assert run.tab.page.locator("img").count() == 0


def test_it_needs_no_internet_and_refuses_other_sites(run):
    assert all(url.startswith((run.url, "data:", "blob:")) for url in run.tab.requests)
    port = urlsplit(run.url).port

    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        connection.request(
            "GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        response = connection.getresponse()
        connection.close()
        return response

    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade"}
    for origin in ("http://elsewhere.invalid", f"http://127.0.0.1:{port + 1}", "null"):
        assert get("/ws", Origin=origin, **upgrade).status == 403
    assert get("/", Host=f"elsewhere.invalid:{port}").status == 404
    assert get("/").getheader("X-Frame-Options") == "DENY"
    with pytest.raises(InputError, match=f"port {port}: Address already in use"):
        PageServer(port, print)


def test_what_has_gone_silent_looks_stale(run):
    tab, probe = run.tab, run.probe
    assert probe.end("observer", signal.SIGINT) == 0
    tab.page.wait_for_selector("#leaders.stale")
    tab.wait_for_text("#reason", "The observer is not answering")
    probe.end("fleet_bridge", signal.SIGKILL)
    tab.wait_for_text("#state", "No data for")
    tab.page.wait_for_selector("#planes.stale")
    tab.page.keyboard.press("Escape")
    tab.wait_for_text("#notice", "NOT STOPPED")
    assert probe.end("view", signal.SIGINT) == 0
    tab.page.wait_for_selector("#lost")
    assert not tab.errors
    assert "Traceback" not in probe.logs()
