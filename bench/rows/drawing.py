"""One frame of 100,000 small bodies, as sparks of light and as discs."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import process
from harness.places import BENCH, SCENES
from harness.report import Line, at_most, duration

TIMER = ["cargo", "run", "--quiet", "--release", "--example", "frame_time"]


def measure() -> Iterator[Line]:
    text = (SCENES / "swarm.toml").read_text(encoding="utf-8")
    for kind, radius in (("sparks", 0.001), ("discs", 0.005)):
        with tempfile.TemporaryDirectory() as folder:
            scene = Path(folder, "swarm.toml")
            scene.write_text(text.replace("radius = 0.001", f"radius = {radius}"), encoding="utf-8")
            said = process.run(*TIMER, "--manifest-path", BENCH.parent / "Cargo.toml", "--", scene, 0).output
        listing, painting, inked = map(float, said.split())
        work = f"a 1280×720 frame of 100,000 {kind}"
        line = at_most(work, (listing + painting) * 1e3, 50, " ms", impel=f"draw list {duration(listing)}")
        yield replace(line, quality=f"{inked:.0%} of pixels inked", right=inked > 0.5)
