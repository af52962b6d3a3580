"""The report in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from known_swarms import file_of, relay, strangers, timed
from swarmlead import identify
from swarmlead.plots.report import write_report

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
MARKUP = "</script><b id=injected>$x & <!--"
PICTURE = "document.getElementById('stage').toDataURL()"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def shown(browser, tmp_path):
    page, trouble, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def show(*arguments):
        write_report(arguments[0], path, *arguments[1:])
        page.goto(path.as_uri())
        return page

    yield show
    assert trouble == []


def test_it_plays_seeks_and_shows_the_findings(shown):
    page = shown(identify(timed(relay((2, 4)), list("abcdef"))))
    expect(page.locator("#clock")).not_to_have_text("0 s")
    assert sorted(page.locator("#ranking .lit span[title]").all_inner_texts()) == ["c", "e"]
    assert page.locator("#timeline rect[stroke]").count() == 2
    assert page.locator("#measures path").count() == 3
    assert any(
        "follows c after" in text for text in page.locator("#graph title").all_text_contents()
    )

    page.locator("#frame").fill("300")
    expect(page.locator("#clock")).to_have_text("30 s")
    early = page.evaluate(PICTURE)
    box = page.locator("#timeline").bounding_box()
    page.locator("#timeline").click(position={"x": box["width"] - 5, "y": 10})
    expect(page.locator("#clock")).to_have_text("119.9 s")
    late = page.evaluate(PICTURE)
    page.locator("#ranking button").last.click()
    assert len({early, late, page.evaluate(PICTURE)}) == 3


def test_names_stay_text_and_each_trial_can_be_shown(shown):
    trials = {
        MARKUP: identify(timed(file_of(), [MARKUP, *"bcde"])),
        "brief": identify(file_of(frames=5)),
        "apart": identify(strangers()),
    }
    page = shown(trials, MARKUP)
    assert page.locator("h1").inner_text().startswith(f"Leader: {MARKUP} (")
    assert page.locator("#individuals td").first.inner_text() == MARKUP
    assert page.locator("#injected").count() == 0
    page.locator("#trial").select_option("brief")
    expect(page.locator("h1")).to_contain_text("Cannot tell: too short")
    expect(page.locator("#stage")).to_be_hidden()
    page.locator("#trial").select_option("apart")
    expect(page.locator("h1")).to_contain_text("No leader named")
    expect(page.locator("#legend")).to_contain_text("No agent repeats")
