"""The real window and the real page, worked with a mouse, keys and fingers."""

import gzip
import math
import time

from drivers import LEAVE, PHONE, ROOT, SITE, YARD, link, run, wait_for

PINNED = ROOT / "crates/impel/tests/engine/pinned"


def experiment(window):
    """Drags the ball, moves the slider, and pauses."""
    window.until(lambda scene: scene["time"] > 0)
    window.carry("ball", -150, -100)
    window.slide("Wind slider", 1)
    window.until(lambda scene: scene["params"]["wind"] == [2] and scene["bodies"]["ball"]["velocity"][0] > 0.5)
    return window.pause()


def test_it_opens_on_the_gallery_plays_and_pauses_to_a_standstill(studio):
    with studio() as window:
        window.click("Wind from the mouse")
        window.until(lambda scene: scene["time"] > 0)
        moving = window.pixels()
        wait_for(lambda: window.pixels() != moving, "the picture to move")
        paused = window.pause()

        def is_idle():
            before = window.report()["frames"], window.pixels()
            time.sleep(1.5)
            return before == (window.report()["frames"], window.pixels())

        wait_for(is_idle, "the window to idle")
        assert window.report()["scene"] == paused
        window.key("Space")
        window.until(lambda scene: scene["time"] > paused["time"])


def test_what_was_done_repeats_under_run_bit_for_bit(studio, tmp_path):
    with studio(link(YARD)) as window:
        experiment(window)
        saved = window.write("Save as…", "did.toml")
        table = window.write("Export CSV…", "did.csv")
        t, _, *last = table.read_text().splitlines()[-1].split(",")
        window.enter("Time", t)
        ball = window.until(lambda scene: scene["time"] == float(t) and scene["settled"])["bodies"]["ball"]
    assert run(saved) == table.read_text() and 'grab = "ball"' in saved.read_text()
    assert [float(cell) for cell in last] == ball["position"][:2] + ball["velocity"][:2]
    assert not list(tmp_path.glob(".*"))


def test_a_link_from_the_browser_gives_the_same_digest_on_the_desktop(web, desktop, site):
    with web(link(YARD)) as page:
        done = experiment(page)
        page.click("Share")
        page.click("Copy link")
        page.says("Copied a link")
        shared = wait_for(lambda: page.page.evaluate("navigator.clipboard.readText()"), "the clipboard")
        assert shared.startswith(f"{site}#scene=1.")
        assert {request.removeprefix(site) for request in page.requests} == {
            "?report",
            "page.js",
            "impel.js",
            "impel_bg.wasm",
        }
    with desktop("studio", shared) as window:
        assert window.digest_at(done["time"]) == done["digest"]


def test_the_pinned_digests_hold_in_the_browser(web):
    pins = [line.split() for line in (PINNED / "digests.txt").read_text().splitlines() if line and line[0] != "#"]
    assert len(pins) >= 5
    with web() as page:
        for name, t, digest in pins:
            page.page.set_input_files("input[type=file]", PINNED / name)
            wait_for(lambda name=name: page.page.title() == f"{name} - Impel", name)
            assert page.digest_at(float(t)) == digest, name


def test_a_file_reloads_and_unsaved_text_holds_the_window_open(desktop, tmp_path):
    scene = tmp_path / "yard.toml"
    scene.write_text(YARD)
    with desktop("studio", scene.name) as window:
        window.until(lambda scene: scene["time"] > 0)
        (tmp_path / "draft").write_text("title = 'Saved elsewhere'\n[[body]]\n")
        (tmp_path / "draft").replace(scene)
        window.until(lambda scene: scene["title"] == "Saved elsewhere")
        window.click("Scene text")
        window.type("name = 'typed'")
        window.until(lambda scene: "typed" in scene["bodies"])
        window.key("Control+q")
        window.says("Save your changes?")
        window.move(*window.place("Save"))
        window.xdotool("click", 1)
        assert window.process.wait(60) == 0
    assert scene.read_text() == "title = 'Saved elsewhere'\n[[body]]\nname = 'typed'"


def test_the_page_guards_unsaved_text_and_names_a_damaged_link(web):
    with web(link(YARD)[:-7]) as page:
        page.says("This link is damaged")
        page.click("OK")
        page.click("New scene")
        assert page.page.evaluate(LEAVE)
        page.click("Scene text")
        page.type("# mine")
        wait_for(lambda: page.page.title().startswith("* "), "the title to change")
        page.page.evaluate("location.hash = '#example=binary'")
        page.says("Save your changes?")
        page.click("Cancel")
        assert not page.page.evaluate(LEAVE)


def test_the_page_makes_a_film(web):
    with web(link(YARD + "world.duration = 0.2")) as page:
        page.pause()
        assert b"moov" in page.write("Export film…", "yard.mp4").read_bytes()


def test_fingers_tap_drag_and_pinch_on_a_phone(web):
    with web(link(YARD), **PHONE) as page:
        assert page.place("Picture")[0] == 195
        touch = page.touch
        x, y = page.until(lambda scene: scene["time"] > 0)["bodies"]["ball"]["at"]
        touch("Start", (x, y))
        for k in range(1, 4):
            touch("Move", (x + 20 * k, y))
        page.until(lambda scene: math.dist(scene["bodies"]["ball"]["at"], (x + 60, y)) < 0.5)
        touch("End")
        page.page.touchscreen.tap(*page.place("Pause"))
        before = page.settled()["bodies"]["ball"]["at"][0] - x
        touch("Start", (x, y - 40), (x, y + 40))
        for reach in (50, 60, 70, 80):
            touch("Move", (x, y - reach), (x, y + reach))
        touch("End")
        page.until(lambda scene: scene["bodies"]["ball"]["at"][0] - x > 1.4 * before)


def test_the_download_is_at_most_4_mb_compressed():
    size = sum(len(gzip.compress(file.read_bytes())) for file in SITE.iterdir())
    print(f"The site is {size} bytes with gzip.")
    assert 100_000 < size <= 4_000_000
