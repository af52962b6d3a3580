"""Headless Chromium on the view's page."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from swarmlead_ros.observer_wire import ADDRESS

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
LAPTOP = {"width": 1366, "height": 680}
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_MODEL = "Bokeh.documents[0].get_model_by_name"
_PIXEL = f"""([name, x, y]) => {{
  const view = Bokeh.index.find_one({_MODEL}(name)), corner = view.el.getBoundingClientRect();
  return [corner.x + view.frame.x_scale.compute(x), corner.y + view.frame.y_scale.compute(y)];
}}"""


def address(probe):
    addresses = probe.collect(ADDRESS)
    return probe.wait(lambda: addresses)[0]["url"]


@contextmanager
def chromium(viewport=LAPTOP):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        try:
            context = browser.new_context(viewport=viewport)
            context.set_default_timeout(120_000)
            yield context
        finally:
            browser.close()


class Tab:
    """One page, with its script errors and all that it requested."""

    def __init__(self, context, url):
        self.page, self.errors, self.requests = context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.wait_for_robots()

    def wait_for_robots(self):
        self.until("/^[1-9]/.test(summary.textContent)")

    def until(self, condition):
        self.page.wait_for_function(condition, polling=100)

    def wait_for_text(self, selector, text):
        self.page.locator(selector, has_text=text).first.wait_for()

    def data(self, source, *columns):
        """Columns of what is drawn."""
        read = f"([name, keys]) => keys.map(key => [...{_MODEL}(name).data[key]])"
        return self.page.evaluate(read, [source, columns])

    def pictures(self):
        """How many pictures the page has drawn."""
        return self.page.evaluate(f"{_MODEL}('link').drawn")

    def click(self, plot, x, y):
        """Click on a place, given in metres."""
        self.page.mouse.click(*self.page.evaluate(_PIXEL, [plot, x, y]))
