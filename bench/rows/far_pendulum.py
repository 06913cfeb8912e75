"""A heap with a pendulum far away, against each of them alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from harness import impel
from harness.bodies import FRAME
from harness.report import Line, at_most, duration, length
from harness.variant import Variant

PACKAGES: list[str] = []

MOST_COST = 1.5
# In metres, for a pendulum of one metre.
MOST_DIFFERENCE = 1e-3


def measure() -> Iterator[Line]:
    heap, pendulum = Variant.of("heap").with_world(sleep=False), Variant.of("pendulum")
    both, end = heap.with_parts_of(pendulum), heap.duration
    together, *alone = (impel.stretch(scene.file(), start=FRAME, end=end).cpu for scene in (both, heap, pendulum))
    bobs = [impel.sample(scene.file(), end, "x,y", "--bodies", "bob") for scene in (both, pendulum)]
    difference = float(np.linalg.norm(bobs[0] - bobs[1]))
    work, against = "a heap and a far pendulum", f"one after the other: {duration(sum(alone))}"
    line = at_most(work, together / sum(alone), MOST_COST, "×", impel=duration(together), against=against)
    quality = f"the bob ends {length(difference)} from where it does alone"
    yield replace(line, quality=quality, right=difference <= MOST_DIFFERENCE)
