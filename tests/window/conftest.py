"""A display, a web server on this machine, and a browser."""

import functools
import http.server
import os
import shutil
import subprocess
import threading
from types import SimpleNamespace

import pytest
from drivers import SITE, SIZE, Browser, Desktop
from playwright.sync_api import sync_playwright

FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screen")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        f"{SIZE[0]}x{SIZE[1]}x24",
        "-fbdir",
        folder,
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        yield SimpleNamespace(name=f":{server.stdout.readline().strip()}", screen=folder / "Xvfb_screen0")
        server.terminate()


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    """The studio's address. It lies below the server's root, as it would on most hosts."""
    handler = functools.partial(Quiet, directory=SITE.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{SITE.name}/"
        server.shutdown()


@pytest.fixture
def chromium():
    # With a display, Chromium gives no WebGL here.
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS, env=environment)


@pytest.fixture
def desktop(display, tmp_path):
    """Opens the window, with these arguments."""
    return functools.partial(Desktop, display, tmp_path)


@pytest.fixture
def web(chromium, site, tmp_path):
    """Opens the page, with this fragment."""
    return lambda fragment="", **options: Browser(chromium, tmp_path, f"{site}?report{fragment}", **options)


@pytest.fixture(params=["desktop", "web"])
def studio(request):
    """Opens either, with this fragment of a link."""
    opener = request.getfixturevalue(request.param)
    return opener if request.param == "web" else lambda fragment="": opener(*(["studio", fragment] if fragment else []))
