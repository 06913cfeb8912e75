"""A weight swings on a rope of 100 links, against pypbd; and how fast `chain` and `flag` play."""

from collections.abc import Iterator

import numpy as np

from harness import impel, pbd, peers, process
from harness.bodies import FRAME
from harness.impel import Array
from harness.report import Line, at_most, duration, versus

PACKAGES = ["pypbd~=2.2"]

SCENE = "heavy-rope"
STEP = ("--step", "1/1920")
LINKS, LINK, WEIGHT = 100, 0.1, 100.0
FRAMES, SUBSTEPS = 600, 100
LOOKS = range(30, FRAMES + 1, 30)
MOST_STRETCH = 1e-4
PLAYS = {"chain": 7.0, "flag": 6.0}


def stretch(nodes: Array) -> float:
    return float(np.linalg.norm(np.diff(nodes, axis=0), axis=1).max()) / LINK - 1


def nodes_at(t: float) -> Array:
    """From the pin to the weight, which the scene lists first."""
    return np.roll(impel.sample(SCENE, t, "x,y", *STEP), -1, axis=0)


def with_pypbd() -> tuple[float, float]:
    start = np.pad(nodes_at(0), ((0, 0), (0, 1)))
    edges = [(k, k + 1) for k in range(LINKS)]
    seconds, frames = pbd.play(start, {0: 0.0, LINKS: WEIGHT}, edges, SUBSTEPS, FRAMES, LOOKS)
    return seconds, max(map(stretch, frames))


def measure() -> Iterator[Line]:
    ours = impel.stretch(SCENE, *STEP, start=FRAME, end=FRAMES * FRAME).cpu / (FRAMES - 1)
    worst = max(stretch(nodes_at(frame * FRAME)) for frame in LOOKS)
    theirs, their_worst = min(with_pypbd() for _ in range(process.REPEATS))
    quality = f"worst stretch {100 * worst:.1g}%, against {their_worst:.2%}"
    peer = f"{peers.named('pypbd', 'pypbd')}, {SUBSTEPS} substeps"
    yield versus("heavy rope, a frame", ours, peer, theirs, at_least=2.5, quality=quality, right=worst <= MOST_STRETCH)
    for name, length in PLAYS.items():
        took = impel.run(name, "--for", length).cpu
        against = f"playing it: {duration(length)}"
        yield at_most(f"`{name}`", took / length, 0.2, "×", impel=duration(took), against=against)
