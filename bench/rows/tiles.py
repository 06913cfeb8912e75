"""One ball on 10,000 fixed tiles, against the same ball on one slab."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from harness import examples, impel
from harness.report import Line, at_most, duration, length
from harness.variant import Variant

PACKAGES: list[str] = []

TILES = 10_000
MOST_COST = 2
# In metres, after 300 of them.
MOST_DIFFERENCE = 1e-3


def measure() -> Iterator[Line]:
    for moves, height in (("rolls", 0), ("hops", 1)):
        scenes = [Variant.of("tiles", {"tiles": tiles, "height": height}) for tiles in (TILES, 1)]
        tiled, slab = (float(examples.frame_times(scene)[1:].mean()) for scene in scenes)
        ends = [impel.sample(scene.file(), scene.duration, "x,y", "--bodies", "ball") for scene in scenes]
        difference = float(np.linalg.norm(ends[0] - ends[1]))
        work, against = f"a ball {moves} on {TILES:,} fixed tiles, a frame", f"on one slab: {duration(slab)}"
        line = at_most(work, tiled / slab, MOST_COST, "×", impel=duration(tiled), against=against)
        yield replace(line, quality=f"the two end {length(difference)} apart", right=difference <= MOST_DIFFERENCE)
