"""A cloth of 100 × 100 particles swings from two corners, against pypbd."""

from collections.abc import Iterator

import numpy as np

from harness import impel, pbd, peers, process
from harness.bodies import FRAME
from harness.impel import Array
from harness.report import Line, versus

PACKAGES = ["pypbd~=2.2"]

SCENE = "hanging-cloth"
SIDE, EDGE = 100, 0.02
FRAMES, SUBSTEPS = 300, 20
LOOKS = range(240, FRAMES + 1, 15)
MOST_STRETCH = 0.15


def stretch(particles: Array) -> float:
    grid = particles.reshape(SIDE, SIDE, 3)
    return max(float(np.linalg.norm(np.diff(grid, axis=axis), axis=2).max()) for axis in (0, 1)) / EDGE - 1


def with_pypbd(start: Array) -> tuple[float, float]:
    """The time of a frame, and the worst stretch, with the same particles and edges."""
    count = SIDE * SIDE
    edges = [
        (k, k + step) for k in range(count) for step in (1, SIDE) if k + step < count and (step > 1 or (k + 1) % SIDE)
    ]
    masses = {0: 0.0, SIDE - 1: 0.0}
    seconds, frames = pbd.play(start, masses, edges, SUBSTEPS, FRAMES, LOOKS)
    return seconds, max(map(stretch, frames))


def measure() -> Iterator[Line]:
    ours = impel.stretch(SCENE, start=FRAME, end=FRAMES * FRAME).cpu / (FRAMES - 1)
    worst = max(stretch(impel.sample(SCENE, frame * FRAME, "x,y,z")) for frame in LOOKS)
    start = impel.sample(SCENE, 0, "x,y,z")
    theirs, their_worst = min(with_pypbd(start) for _ in range(process.REPEATS))
    quality = f"worst stretch {worst:.0%}, against {their_worst:.0%}"
    peer, right = f"{peers.named('pypbd', 'pypbd')}, {SUBSTEPS} substeps", worst <= MOST_STRETCH
    yield versus("hanging cloth, a frame", ours, peer, theirs, at_least=2.0, quality=quality, right=right)
    few, many = (
        impel.stretch(SCENE, "--set", f"side={side}", "--step", "1/800", start=FRAME, end=1) for side in (SIDE, 316)
    )
    yield from impel.tenfold("hanging cloth, ten times the particles", few, many)
