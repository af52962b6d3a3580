"""A Bokeh server on its own thread, which only pages from its own address can use."""

import asyncio
import contextlib
import json
import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any

from bokeh.application import Application
from bokeh.application.handlers import FunctionHandler
from bokeh.document import Document
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from bokeh.settings import settings
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.netutil import bind_sockets
from tornado.routing import HostMatches, Rule, RuleRouter
from tornado.web import OutputTransform

from swarmlead.errors import InputError
from swarmlead_ros.browser.page import build_page
from swarmlead_ros.browser.picture import Layers

_ADDRESS = "127.0.0.1"
_UNDRAWN = 3  # pictures that may be on their way to a tab


class Tab:
    """One open page. It confirms what it has drawn, so a slow one is sent less and none queues."""

    def __init__(self, document: Document, on_order: Callable[[str], None]) -> None:
        self._document, self._link = document, build_page(document)
        self._link.on_change("order", lambda attr, old, new: on_order(new))
        self._sent = 0
        self._layers: Layers = {}

    @property
    def ready(self) -> bool:
        return self._link.drawn >= 0 and self._sent - self._link.drawn < _UNDRAWN

    def show(self, layers: Layers, panel: dict[str, Any]) -> None:
        """Send the panel and the layers that are new to this tab, as one message."""
        new = {name: layer for name, layer in layers.items() if layer is not self._layers.get(name)}
        self._sent, self._layers = self._sent + 1, layers
        picture = {"number": self._sent, "panel": json.dumps(panel), "layers": new}
        with contextlib.suppress(AttributeError, RuntimeError):  # it has just been closed
            self._document.add_next_tick_callback(lambda: self._link.update(picture=picture))


class _NoFraming(OutputTransform):
    """Another site could put the page in a hidden frame, and lure clicks onto it."""

    def transform_first_chunk(self, status_code: int, headers: Any, chunk: bytes, _: bool) -> Any:
        headers["X-Frame-Options"] = "DENY"
        return status_code, headers, chunk


class PageServer:
    """`on_order` is called, on the server's thread, with the JSON of each order from a page."""

    def __init__(self, port: int, on_order: Callable[[str], None]) -> None:
        try:
            sockets = bind_sockets(port, _ADDRESS)
        except OSError as error:
            raise InputError(
                f"cannot serve the view on port {port}: {error.strerror}; choose another port"
            ) from None
        port = sockets[0].getsockname()[1]
        self.url = f"http://{_ADDRESS}:{port}/"
        self._on_order = on_order
        self._tabs: list[Tab] = []
        # Set here, these overrule Bokeh's environment variables and configuration file.
        settings.allowed_ws_origin = [f"{_ADDRESS}:{port}", f"localhost:{port}"]
        settings.resources = "server"
        logging.getLogger("tornado.access").setLevel(logging.ERROR)
        self._loop = asyncio.new_event_loop()
        self._loop.call_soon(self._listen, sockets)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def ready_tabs(self) -> list[Tab]:
        return [tab for tab in self._tabs if tab.ready]

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(1.0)

    def _listen(self, sockets: list[Any]) -> None:
        pages = BokehTornado(
            Application(FunctionHandler(self._open)),
            sign_sessions=True,
            secret_key=secrets.token_bytes(32),
            transforms=[_NoFraming],
        )
        # A foreign name that resolves to this machine gets nothing.
        http = HTTPServer(RuleRouter([Rule(HostMatches(r"(?:127\.0\.0\.1|localhost)"), pages)]))
        http.add_sockets(sockets)
        BaseServer(IOLoop.current(), pages, http).start()

    def _open(self, document: Document) -> None:
        tab = Tab(document, self._on_order)

        def forget(_: object) -> None:
            self._tabs = [other for other in self._tabs if other is not tab]

        self._tabs = [*self._tabs, tab]  # replaced whole, as the node's thread reads it
        document.on_session_destroyed(forget)
