"""Serves the page to this machine only, and takes commands only from the page itself."""

import math
import re
import sys
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from typing import Any

from pydantic_core import to_json

from surgical_autonomy.workflows.console.commands import COMMANDS, Answer
from surgical_autonomy.workflows.console.situation import Situation

_LOOPBACK = "127.0.0.1"
# Any port, since an SSH tunnel may change it. A rebound DNS name can be none of these.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_WATCHED_SECONDS = 2.0
_FILES = {
    "/": ("page.html", "text/html; charset=utf-8"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class ConsoleServer(ThreadingHTTPServer):
    """Serves from its own threads until it is closed. `command` is called from those."""

    def __init__(self, situation: Situation, command: Callable[[str], Answer], port: int) -> None:
        self.situation, self.command = situation, command
        self.closed = False
        self.asked_at = -math.inf
        super().__init__((_LOOPBACK, port), _Handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_bind(self) -> None:
        try:
            super().server_bind()
        except OSError:
            self.server_address = (_LOOPBACK, 0)
            super().server_bind()

    @property
    def url(self) -> str:
        return f"http://{_LOOPBACK}:{self.server_port}/"

    @property
    def watched(self) -> bool:
        return time.monotonic() - self.asked_at < _WATCHED_SECONDS

    def close(self) -> None:
        self.closed = True
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A browser that was closed in mid-answer is no fault.
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: ConsoleServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def do_GET(self) -> None:
        path, situation = self.path.partition("?")[0], self.server.situation
        if not self._is_admitted():
            return
        if path in _FILES:
            name, kind = _FILES[path]
            self._send(resources.files(__package__).joinpath(name).read_bytes(), kind)
        elif path == "/state":
            self.server.asked_at = time.monotonic()
            self._send(to_json(situation.snapshot(), inf_nan_mode="null"), "application/json")
        elif path == "/frame.jpg" and (picture := situation.jpeg()):
            self._send(picture, "image/jpeg")
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page")

    def do_POST(self) -> None:
        name, situation = self.path.removeprefix("/command/"), self.server.situation
        # No body is read, so what follows must not be taken for another request.
        self.close_connection = True
        if not self._is_admitted():
            return
        if name not in COMMANDS:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such command")
        elif self.headers["X-Launch"] != situation.launch:
            self._refuse(HTTPStatus.FORBIDDEN, "this page shows another launch; reload it")
        else:
            answer = self.server.command(name)
            situation.note(f"{COMMANDS[name].label} {answer.message}", bad=not answer.accepted)
            self._send(to_json(answer._asdict()), "application/json")

    def log_message(self, *_: object) -> None:
        pass

    def _is_admitted(self) -> bool:
        host = self.headers.get("Host", "")
        is_own_origin = self.headers["Origin"] in (None, f"http://{host}")
        is_own_site = self.headers["Sec-Fetch-Site"] in (None, "none", "same-origin")
        if self.server.closed:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, "the console has stopped")
        elif not _OWN_HOST.fullmatch(host):
            self._refuse(HTTPStatus.FORBIDDEN, f"the console answers only as {self.server.url}")
        elif not (is_own_origin and is_own_site):
            cause = "requests from other pages are refused; type the address into the address bar"
            self._refuse(HTTPStatus.FORBIDDEN, cause)
        else:
            return True
        return False

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        self.close_connection = True
        self._send(cause.encode(), "text/plain", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": kind, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
