"""A GIF of three-masses, against matplotlib's animation writer."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from harness import impel, peers, process
from harness.impel import Array
from harness.places import IMPEL
from harness.report import Line, versus

PACKAGES = ["matplotlib~=3.11", "pillow"]

FRAMES, FPS, SPEED = 500, 50, 60
WIDTH, HEIGHT = 640, 360
TIMES = ("--fps", FPS, "--for", (FRAMES - 1) * SPEED / FPS)


def with_matplotlib(balls: Array, file: Path) -> None:
    """Only the balls, with no axes, from places that are already known: x, y and radius for each frame and ball."""
    figure = Figure(figsize=(WIDTH / 100, HEIGHT / 100), dpi=100)
    axes = figure.add_axes((0, 0, 1, 1), aspect="equal")
    axes.set_axis_off()
    reach = balls[..., 2].max()
    axes.set_xlim(balls[..., 0].min() - reach, balls[..., 0].max() + reach)
    axes.set_ylim(balls[..., 1].max() + reach, balls[..., 1].min() - reach)
    circles = [Circle((x, y), radius, color=f"C{k}") for k, (x, y, radius) in enumerate(balls[0])]
    for circle in circles:
        axes.add_patch(circle)
    writer = PillowWriter(fps=FPS)
    with writer.saving(figure, file, 100):
        for frame in balls:
            for circle, (x, y, _) in zip(circles, frame, strict=True):
                circle.set_center((x, y))
            writer.grab_frame()


def measure() -> Iterator[Line]:
    rows = process.run(IMPEL, "run", "three-masses", *TIMES, "--columns", "x,y,radius", "-o", "-").output.splitlines()
    balls = np.array([row.split(",")[2:] for row in rows[1:]], dtype=np.float64).reshape(FRAMES, 3, 3)
    with tempfile.TemporaryDirectory() as folder:
        film, other = Path(folder, "impel.gif"), Path(folder, "matplotlib.gif")
        ours = impel.run("three-masses", *TIMES, "--size", f"{WIDTH}x{HEIGHT}", "-o", film).cpu
        theirs = peers.cpu_time(lambda: with_matplotlib(balls, other))
        with Image.open(film) as gif:
            right = gif.size == (WIDTH, HEIGHT) and getattr(gif, "n_frames", 1) == FRAMES
        quality = f"{impel.megabytes(film.stat().st_size)}, against {impel.megabytes(other.stat().st_size)}"
    work = f"three-masses as GIF, {FRAMES} frames of {WIDTH}×{HEIGHT}"
    yield versus(work, ours, peers.named("matplotlib", "matplotlib"), theirs, at_least=5, quality=quality, right=right)
