"""Real Chromium, on the book in _build/html."""

import os
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

from browser import ADVICE, DESKTOP, HTML, chromium, visit

ON_DISK = f"{HTML.as_uri()}/"
expect.set_options(timeout=60_000)  # a pass waits no longer than it must, even on a busy machine


@pytest.fixture(scope="session")
def missing():
    """What to call, with advice, when a browser is not installed."""
    return pytest.fail if os.environ.get("SSLCORE_REQUIRE_BROWSER") == "1" else pytest.skip


@pytest.fixture(scope="session")
def browser(missing):
    if not (path := chromium()):
        missing(ADVICE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def served():
    """The book's address on a local server, under a sub-path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=HTML.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{HTML.name}/"
        server.shutdown()


@pytest.fixture
def open_page(browser):
    """Opens pages. A script error, or a request that fails or leaves the book, fails the test."""
    assert HTML.is_dir(), "Build the book first: make book"
    contexts, faults = [], []

    def open_page(name, base=ON_DISK, viewport=DESKTOP, whole=True, **options):
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.route(
            lambda url: not url.startswith(base),
            lambda route: (faults.append(f"left the book: {route.request.url}"), route.abort()),
        )
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        name, mark, anchor = name.partition("#")
        visit(page, f"{base}chapters/{name}.html{mark}{anchor}", whole=whole)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
