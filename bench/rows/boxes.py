"""1000 boxes tumble on terrain, against Rapier."""

from collections.abc import Iterator

import numpy as np

from harness import impel
from harness.bodies import FRAME
from harness.impel import Array
from harness.piles import with_rapier
from harness.report import Line, versus

PACKAGES: list[str] = []

FRAMES = 300
# A unit cube's centre is at least half a unit above ground that it lies on.
LEAST_CLEARANCE = 0.45


def height(x: Array, z: Array) -> Array:
    return np.asarray(2 * np.sin(x / 5) * np.cos(z / 5))


def clearance(centres: Array) -> float:
    return float((centres[:, 1] - height(centres[:, 0], centres[:, 2])).min())


def measure() -> Iterator[Line]:
    ours = impel.stretch("boxes", start=FRAME, end=FRAMES * FRAME).cpu / (FRAMES - 1)
    lowest = clearance(impel.sample("boxes", FRAMES * FRAME, "x,y,z"))
    start = impel.sample("boxes", 0, "x,y,z")
    spins = 3 * np.sin(np.outer(np.arange(len(start)), [1, 2, 3]))
    grid = np.arange(-64.0, 65.0)
    heights = height(grid[np.newaxis, :], grid[:, np.newaxis])
    job = {"dimensions": 3, "bodies": np.hstack([start, spins]).tolist(), "heights": heights.tolist(), "friction": 0.5}
    theirs, centres = with_rapier(job, FRAMES)
    quality = f"lowest centre {lowest:.3f} above the ground, against {clearance(centres):.3f}"
    work, right = "1000 boxes on terrain, a frame", lowest >= LEAST_CLEARANCE
    yield versus(work, ours, "Rapier 0.36", theirs, at_least=1 / 1.5, quality=quality, right=right)
