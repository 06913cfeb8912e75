"""A ball meets a cloth of 20 × 12 particles, which must play in real time."""

from collections.abc import Iterator
from dataclasses import replace

from harness import examples, impel
from harness.bodies import FRAME
from harness.report import Line, at_most
from harness.variant import Variant

PACKAGES: list[str] = []

REAL_TIME = round(1e3 * FRAME, 1)
# Of the energy at the start. Nothing drives these scenes.
MOST_GAIN = 1e-3


def measure() -> Iterator[Line]:
    for name in ("hammock", "curtain"):
        scene = Variant.of(name)
        times, energy = 1e3 * examples.frame_times(scene), impel.summary(scene.file())["energy"]
        left = (energy["kinetic"] + energy["potential"]) / energy["start"]
        work = f"a ball and a 20 × 12 {name}"
        line = at_most(f"{work}, the mean frame", float(times.mean()), REAL_TIME, " ms")
        yield replace(line, quality=f"{left:.0%} of the energy is left", right=left <= 1 + MOST_GAIN)
        yield at_most(f"{work}, the worst frame", float(times.max()), REAL_TIME, " ms")
