"""Settled scenes asleep, against the same scenes awake."""

from collections.abc import Iterator
from dataclasses import replace

from harness import examples, impel
from harness.bodies import FRAME
from harness.report import Line, at_most, duration, length
from harness.rigid import Case

PACKAGES: list[str] = []

CASES = [Case("pyramid", {"rows": 4}), Case("pyramid"), Case("bin"), Case("bin", {"boxes": 1}), Case("crates-3d")]
# Nothing in these scenes resists rolling, so the last ball of a bin takes nearly two minutes to stop.
SETTLED, END = 120, 130
MOST_COST = 1 / 20
# In metres, for bodies a metre wide. A heap is chaotic, so only its height as a whole can be expected to agree.
MOST_DIFFERENCE = 0.1


def measure() -> Iterator[Line]:
    for case in CASES:
        scenes = [case.variant.with_world(sleep=sleep, duration=END) for sleep in (True, False)]
        asleep, awake = (float(examples.frame_times(scene)[round(SETTLED / FRAME) :].mean()) for scene in scenes)
        heights = [float(impel.sample(scene.file(), END, "y").mean()) for scene in scenes]
        difference = abs(heights[0] - heights[1])
        work, against = f"{case.label}, settled and asleep, a frame", f"awake: {duration(awake)}"
        line = at_most(work, asleep / awake, MOST_COST, "×", impel=duration(asleep), against=against)
        quality = f"the mean heights differ by {length(difference)}"
        yield replace(line, quality=quality, right=difference <= MOST_DIFFERENCE)
