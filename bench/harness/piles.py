"""What the rows on piles of bodies share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from . import impel, peers, process
from .impel import Array
from .report import Line, versus

FRAME = 1 / 60


def with_peer(name: str, job: dict[str, object], frames: int) -> tuple[float, Array]:
    """A Rust peer's least time for a frame, and where it leaves the bodies."""
    answers = [peers.rust(name, job | {"frames": frames}) for _ in range(process.REPEATS)]
    return min(answer["seconds"] for answer in answers) / frames, np.array(answers[0]["positions"])


def worst_overlap(centres: Array, wall: float) -> float:
    """Of balls a unit across: with each other, the floor or the walls."""
    centres = centres[np.argsort(centres[:, 1])]
    worst = max(0.5 - centres[0, 1], np.abs(centres[:, ::2]).max() + 0.5 - wall)
    for offset in range(1, len(centres)):
        apart = centres[offset:] - centres[:-offset]
        if apart[:, 1].min() >= 1:
            break
        worst = max(worst, 1 - np.linalg.norm(apart, axis=1).min())
    return float(worst)


@dataclass(frozen=True)
class Pile:
    """A scene of 10,000 balls, whose param `across` is the number along a wall."""

    scene: str
    dimensions: int
    across: int
    frames: int
    most_overlap: float

    def measure(self, rivals: list[tuple[str, str, float]], tenfold_across: int) -> Iterator[Line]:
        """`rivals` are each a label, a Rust peer and the ratio to reach."""
        work, end, wall = self.scene.replace("-", " "), self.frames * FRAME, 0.6 * self.across
        columns = ",".join("xyz"[: self.dimensions])
        ours = impel.stretch(self.scene, start=FRAME, end=end).cpu / (self.frames - 1)
        overlap = worst_overlap(impel.sample(self.scene, end, columns), wall)
        bodies = np.pad(impel.sample(self.scene, 0, columns), [(0, 0), (0, 3 if self.dimensions == 3 else 0)])
        job = {"dimensions": self.dimensions, "bodies": bodies.tolist(), "wall": wall, "friction": 0.3}
        for label, peer, target in rivals:
            theirs, centres = with_peer(peer, job, self.frames)
            quality = f"worst overlap {1e3 * overlap:.0f} mm, against {1e3 * worst_overlap(centres, wall):.0f} mm"
            right = overlap <= self.most_overlap
            yield versus(f"{work}, a frame", ours, label, theirs, at_least=target, quality=quality, right=right)
        yield impel.two_threads(work, self.scene, start=FRAME, end=end)
        few, many = (
            impel.stretch(self.scene, "--set", f"across={across}", start=FRAME, end=end / 2)
            for across in (self.across, tenfold_across)
        )
        yield from impel.tenfold(f"{work}, ten times as many", few, many)
