"""The real studio, on a desktop under Xvfb and in Chromium, behind one way of working it."""

import base64
import json
import math
import os
import subprocess
import time
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IMPEL = Path(os.environ.get("IMPEL", ROOT / "target/release/impel"))
SITE = Path(os.environ.get("IMPEL_SITE_FOLDER", ROOT / "target/site"))
SIZE = (1280, 800)
# Only a failure waits this long, in seconds.
PATIENCE = 120
PHONE = {"viewport": {"width": 390, "height": 760}, "device_scale_factor": 2, "has_touch": True, "is_mobile": True}
# The ball stays put until it is dragged or blown.
YARD = """\
title = "<img src=x onerror=alert(1)> Yard"
params.wind = { value = 0, min = 0, max = 2, label = "Wind" }
view = { min = [-5, -5], max = [5, 5] }
body = [{ name = "ball", radius = 0.6, restitution = 0.7 }]
surface = [{ type = "walls", min = [-5, -5], max = [5, 5] }]
force = [{ force = "wind*[1 + sin(3*t), cos(x)]" }]
"""
# Whether the page lets itself be left. Closing it with the browser's real question open can crash Chromium.
LEAVE = "dispatchEvent(new Event('beforeunload', { cancelable: true }))"


def link(text):
    return "#scene=1." + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


def text_of(address):
    """The scene in a link, if it holds one."""
    data = address.partition("#scene=1.")[2]
    return data and zlib.decompress(base64.urlsafe_b64decode(data + "==")).decode()


def run(scene):
    """The table that `impel run` writes for a file."""
    return subprocess.run([IMPEL, "run", scene, "-o", "-"], capture_output=True, text=True, check=True).stdout


def wait_for(look, what):
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return seen


class Studio:
    """A subclass gives `report`, `move`, `down`, `up`, `key`, `type`, `pixels` and `written`."""

    def until(self, holds):
        """The first report with a scene of which this holds."""
        return wait_for(
            lambda: (report := self.report()).get("scene") and holds(report["scene"]) and report["scene"], holds
        )

    def settled(self):
        return self.until(lambda scene: scene["settled"] and not scene["moving"])

    def pause(self):
        self.until(lambda scene: scene["moving"] and scene["time"] > 0)
        self.key("Space")
        return self.settled()

    def says(self, words):
        return wait_for(lambda: [name for name in self.report().get("widgets", ()) if words in name], f"`{words}`")

    def let_frames_pass(self, seconds):
        """Waits for three more frames, or this long if the window is idle."""
        before, deadline = self.report().get("frames", 0), time.monotonic() + seconds
        wait_for(lambda: self.report().get("frames", 0) > before + 2 or time.monotonic() > deadline, "")

    def place(self, label, share=0.5):
        """This far along a widget, once it has stopped moving."""

        def still():
            before = self.report()
            self.let_frames_pass(1)
            rect = before.get("widgets", {}).get(label)
            return rect == self.report().get("widgets", {}).get(label) and rect

        left, top, right, bottom = wait_for(still, f"`{label}`")
        return left + 1 + (right - left - 2) * share, (top + bottom) / 2

    def heard(self, action, *arguments):
        """Does something, and waits until a frame has been made since."""
        before = self.report().get("frames", 0)
        action(*arguments)
        wait_for(lambda: self.report().get("frames", 0) > before, "a frame")

    def click_at(self, x, y):
        self.move(x + 1, y)
        self.heard(self.move, x, y)
        # On a busy machine, waiting for a frame between the two could make it a long press.
        self.heard(lambda: (self.down(), self.up()))

    def click(self, label):
        self.click_at(*self.place(label))

    def slide(self, label, share):
        self.heard(self.move, *self.place(label, share))
        self.heard(self.down)
        # A slider misses a press and a release that come in one frame.
        self.let_frames_pass(1)
        self.heard(self.up)

    def carry(self, body, across, down):
        """Drags a body, and lets go once it has followed."""
        x, y = self.report()["scene"]["bodies"][body]["at"]
        self.heard(self.move, x, y)
        self.heard(self.down)
        for share in (0.2, 0.6, 1):
            self.heard(self.move, x + share * across, y + share * down)
        self.until(lambda scene: math.dist(scene["bodies"][body]["at"], (x + across, y + down)) < 2)
        self.heard(self.up)

    def enter(self, label, text):
        self.click(label)
        # A click in the same frame would undo the selection.
        self.let_frames_pass(0.5)
        self.heard(self.key, "Control+a")
        self.let_frames_pass(0.2)
        self.heard(self.type, text)
        self.heard(self.key, "Enter")

    def digest_at(self, t):
        self.pause()
        self.enter("Time", repr(t))
        return self.until(lambda scene: scene["time"] == t and scene["settled"])["digest"]

    def write(self, entry, name):
        """Picks an entry of the File menu, and gives the file that it makes."""
        self.click("File")
        self.click(entry)
        return self.written(name, lambda: self.enter("File name", name))


class Desktop(Studio):
    def __init__(self, display, folder, *arguments):
        self.folder, self.screen = folder, display.screen
        self.reports = folder / "report.json"
        self.reports.unlink(missing_ok=True)
        self.environment = {**os.environ, "DISPLAY": display.name, "IMPEL_STUDIO_REPORT": str(self.reports)}
        self.environment.pop("WAYLAND_DISPLAY", None)
        self.process = subprocess.Popen([IMPEL, *arguments], cwd=folder, env=self.environment)

    def __enter__(self):
        try:
            wait_for(self.report, "the window")
            self.xdotool("search", "--sync", "--onlyvisible", "--name", "Impel", "windowfocus", "--sync")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True, timeout=PATIENCE)

    def report(self):
        assert self.process.poll() is None, "the studio has ended"
        return json.loads(self.reports.read_bytes()) if self.reports.exists() else {}

    def move(self, x, y):
        self.xdotool("mousemove", round(x), round(y))

    def down(self):
        self.xdotool("mousedown", 1)

    def up(self):
        self.xdotool("mouseup", 1)

    def key(self, name):
        self.xdotool("key", {"Enter": "Return", "Space": "space"}.get(name, name))

    def type(self, text):
        self.xdotool("type", "--delay", 4, "--", text)

    def pixels(self):
        return self.screen.read_bytes()

    def written(self, name, action):
        action()
        wait_for((self.folder / name).exists, name)
        return self.folder / name


class Browser(Studio):
    def __init__(self, browser, folder, address, **options):
        self.folder, self.faults, self.requests = folder, [], []
        options = {"viewport": {"width": SIZE[0], "height": SIZE[1]}, **options}
        self.context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.screen = self.context.new_cdp_session(self.page)
        self.page.goto(address)

    def __enter__(self):
        wait_for(self.report, "the page")
        return self

    def __exit__(self, *_):
        self.context.close()

    def report(self):
        report = self.page.evaluate("window.impelReport ?? '{}'")
        assert not self.faults
        return json.loads(report)

    def move(self, x, y):
        self.page.mouse.move(x, y)

    def down(self):
        self.page.mouse.down()

    def up(self):
        self.page.mouse.up()

    def key(self, name):
        self.page.keyboard.press(name)

    def type(self, text):
        self.page.keyboard.type(text)

    def touch(self, kind, *points):
        fingers = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(points)]
        self.heard(self.screen.send, "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})

    def address(self):
        return self.page.evaluate("location.href")

    def reload(self):
        """Says yes to the browser's question, if it asks one."""
        self.page.reload()
        wait_for(self.report, "the page")

    def pixels(self):
        return self.page.screenshot()

    def written(self, name, action):
        with self.page.expect_download() as download:
            action()
        download.value.save_as(self.folder / name)
        return self.folder / name
