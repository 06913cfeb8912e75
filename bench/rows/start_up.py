"""A small scene starts, runs ten seconds and exits."""

import math
from collections.abc import Iterator
from dataclasses import replace

from harness import impel
from harness.report import Line, at_most


def measure() -> Iterator[Line]:
    wall = impel.command("run", impel.path("orbit")).wall
    miss = math.dist(impel.sample("orbit", 10, "x,y")[1], (math.cos(10), math.sin(10)))
    line = at_most("a small scene: start, run ten seconds, exit", wall * 1e3, 200, " ms")
    yield replace(line, quality=f"position error {miss:.0e}", right=miss <= 1e-9)
