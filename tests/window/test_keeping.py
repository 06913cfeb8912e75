"""The real page loses no work, and claims nothing that did not happen."""

from drivers import LEAVE, PHONE, YARD, link, run, text_of, wait_for

DROP = """\
# My drop
title = "Drop"
params.g = { value = 2, min = 0, max = 10, label = "Gravity" }  # m/s²
params.height = { value = "300 cm", min = 0, max = 8, label = "Height" }
world = { gravity = [0, "-g"], duration = 1 }
view = { min = [-8, -8], max = [8, 8] }

[[body]]
name = "ball"
position = [0, "height"]  # where it begins
radius = 0.6
"""


def text(page, holds=lambda text: True):
    return page.until(lambda scene: scene["settled"] and holds(scene["text"]))["text"]


def test_sliders_and_dragged_starts_are_saved_exported_undone_and_reloaded(web):
    with web(link(DROP)) as page:
        page.until(lambda scene: scene["time"] > 0)
        page.slide("Gravity slider", 1)
        tuned = DROP.replace("value = 2,", "value = 10,")
        page.until(lambda scene: scene["text"] == tuned)
        assert not page.page.evaluate(LEAVE)
        page.pause()
        page.enter("Time", "0")
        page.until(lambda scene: scene["time"] == 0)
        page.carry("ball", -120, 60)
        start = page.settled()
        assert start["params"]["height"] == [start["bodies"]["ball"]["position"][1]] != [3]
        assert '"height"]  # where it begins' in start["text"]
        page.key("Control+z")
        page.until(lambda scene: scene["text"] == tuned)
        page.key("Control+y")
        page.until(lambda scene: scene["text"] == start["text"])

        saved, table = page.write("Save", "drop.toml"), page.write("Export CSV…", "drop.csv")
        assert saved.read_text() == start["text"] and run(saved) == table.read_text()
        wait_for(lambda: text_of(page.address()) == start["text"], "the address to follow")
        page.reload()
        assert text(page) == start["text"] and page.page.title() == "drop.toml - Impel"


def test_a_draft_with_a_mistake_gets_no_link_and_survives_a_reload(web):
    with web(link(DROP)) as page:
        page.pause()
        page.click("Edit")
        for button in ("+ Body", "Undo", "+ Rope", "Redo"):
            page.click(button)
        sound = text(page, lambda text: "cord1" in text)
        assert "ball1" not in sound
        wait_for(lambda: text_of(page.address()) == sound, "the address to follow")
        page.click("Scene text")
        page.key("Control+End")
        page.type("raduis = 1")
        page.says("last version that ran")
        page.click("Share")
        page.says("A link would not run")
        assert "Copy link" not in page.report()["widgets"] and text_of(page.address()) == sound
        page.reload()
        page.says("`raduis`")
        assert page.page.title().startswith("* ") and not page.page.evaluate(LEAVE)


def test_back_and_forward_go_between_the_gallery_and_the_scenes(web):
    with web() as page:
        page.click("Wind from the mouse")
        wait_for(lambda: page.address().endswith("#example=wind"), "the address to follow")
        page.page.evaluate("history.back()")
        page.says("Write down the forces")
        page.page.evaluate("location.hash = '#example=projectile'")
        page.says("Air drag")
        page.pause()
        page.enter("Time", "4.9")
        page.until(lambda scene: scene["time"] == 4.9)
        # Both balls are down, so it is thrown again.
        page.enter("Air drag value", "0")
        balls = page.until(lambda scene: scene["moving"] and scene["params"]["drag"] == [0] and scene["time"] > 0.5)
        assert balls["bodies"]["ball"]["position"] == balls["bodies"]["vacuum"]["position"]
        mine = text(page)

        page.page.evaluate("history.back()")
        page.says("Write down the forces")
        page.page.evaluate("history.forward()")
        page.says("Air drag")
        page.page.evaluate("location.hash = '#example=binary'")
        page.click("Discard them")
        text(page, lambda text: text != mine)
        page.page.evaluate("history.back()")
        text(page, lambda text: text == mine)
        assert page.page.title() == "* projectile.toml - Impel"


def test_a_throw_outlasts_a_loop_and_a_slider_on_its_link_wins(web):
    with web(link(YARD + "world.duration = 0.5\n")) as page:
        page.until(lambda scene: scene["time"] > 0)
        page.carry("ball", -90, 0)
        page.slide("Wind slider", 1)
        page.until(lambda scene: scene["params"]["wind"] == [2] and "value = 0," in scene["text"])
        page.click("Loop")
        page.says("Replaying")
        page.click("Share")
        page.click("Copy link")
        page.says("Copied a link")
        shared = page.page.evaluate("navigator.clipboard.readText()")
    assert 'grab = "ball"' in text_of(shared) and "wind = 2.0" in text_of(shared)
    with web(shared[shared.index("#") :]) as page:
        page.pause()
        page.enter("Time", "0")
        page.enter("Wind value", "0,5")
        page.enter("Time", "1 min")
        assert page.until(lambda scene: scene["time"] == 60)["params"]["wind"] == [0.5]
        wait_for(lambda: "value = 0.5," in text_of(page.address()), "the address to follow")
        assert 'grab = "ball"' in text_of(page.address())


def test_a_refused_copy_or_download_is_not_called_done(web):
    with web(link(DROP), accept_downloads=False) as page:
        # As on plain HTTP.
        page.page.evaluate("delete Navigator.prototype.clipboard")
        page.pause()
        page.enter("Height value", "2 m")
        page.click("Share")
        page.click("Copy link")
        page.says("did not let this page copy")
        assert "200 cm" in text_of(page.address())
        page.key("Control+s")
        with page.page.expect_download() as download:
            page.enter("File name", "drop.toml")
        assert download.value.failure()
        page.says("sent to downloads")
        assert not any(name.startswith("Saved") for name in page.report()["widgets"])
        assert not page.page.evaluate(LEAVE)
        page.click("File")
        page.click("New")
        page.says("Did the download arrive?")


def test_the_plot_counts_energy_as_the_bars_do_and_an_open_ledger_is_reported(web):
    scene = DROP.replace("300 cm", "-300 cm")
    with web(link(scene)) as page:
        page.key("Home")
        page.until(lambda scene: scene["time"] == 0 and not scene["moving"])
        page.enter("Formula to plot", "energy")
        plotted = page.until(lambda scene: "energy" in scene["plots"])["plots"]["energy"][1]
        assert plotted > 0 and page.says(f"{plotted:.2f}")
        crude = scene.replace("duration = 1", 'integrator = "euler", step = 1')
        page.page.evaluate(f"location.hash = '{link(crude)}'")
        page.says("The energy does not add up")


def test_a_swipe_from_a_slider_scrolls_on_a_phone(web):
    with web(link(DROP), **PHONE) as page:
        page.until(lambda scene: scene["time"] > 0)
        page.page.touchscreen.tap(*page.place("Pause"))
        before, (x, y) = page.settled(), page.place("Height slider", 0.9)
        for kind, rise in (("Start", 0), ("Move", 5), ("Move", 20), ("Move", 40), ("Move", 60)):
            page.touch(kind, (x + rise / 10, y - rise))
        page.touch("End")
        x, scrolled = page.place("Height slider", 0.9)
        assert scrolled < y - 45 and page.settled()["digest"] == before["digest"] and text(page) == DROP
        for kind, across in (("Start", 0), ("Move", 20), ("Move", 38)):
            page.touch(kind, (x + across, scrolled))
        page.touch("End")
        text(page, lambda text: "800 cm" in text)
