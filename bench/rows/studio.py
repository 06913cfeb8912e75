"""A frame of the whole studio: the step, the picture, the panels, and the triangles for the graphics card."""

import json
from collections.abc import Iterator
from dataclasses import replace

from harness import process
from harness.places import IMPEL, SCENES
from harness.report import Line, at_most, duration
from harness.studio import play

# The classics are the first of the examples.
CLASSICS = 16
WINDOW = (1280, 800)
SECONDS = 10


def measure() -> Iterator[Line]:
    examples = json.loads(process.run(IMPEL, "examples", "--json").output)
    frames = {example["name"]: play(example["name"], SECONDS, WINDOW) for example in examples[:CLASSICS]}
    work = "a studio frame, stepped and ready to paint"
    name, worst = max(frames.items(), key=lambda item: item[1].seconds - item[1].painting)
    line = at_most(f"{work}: the slowest classic, `{name}`", (worst.seconds - worst.painting) * 1e3, 4, " ms")
    yield replace(line, right=all(frame.reached > 0 for frame in frames.values()))

    solid = {"popping-cube", "chain"}
    flat = max((name for name in frames if name not in solid), key=lambda name: frames[name].seconds)
    for name in (flat, *sorted(solid)):
        which = "the slowest 2D classic, " if name == flat else ""
        painting = f"painting {duration(frames[name].painting)}"
        yield at_most(
            f"a studio frame, painted too: {which}`{name}`", frames[name].seconds * 1e3, 4, " ms", impel=painting
        )

    crowd = play(SCENES / "free.toml", SECONDS, WINDOW)
    painting = f"painting {duration(crowd.painting)}"
    line = at_most("a studio frame, painted too: 10,000 free bodies", crowd.seconds * 1e3, 16, " ms", impel=painting)
    yield replace(line, right=crowd.reached >= SECONDS)
