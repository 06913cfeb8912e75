"""What the rows on piles of bodies share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import bodies, impel, peers, process, rigid
from .bodies import FRAME, World
from .impel import Array
from .overlap import overlaps
from .report import Line, versus
from .variant import Variant

# A peer's least time for a frame, and where it leaves the bodies.
Played = tuple[float, Array]


def with_rapier(job: dict[str, object], frames: int) -> Played:
    answers = [peers.rust("rapier", job | {"frames": frames}) for _ in range(process.REPEATS)]
    return min(answer["seconds"] for answer in answers) / frames, np.array(answers[0]["positions"])


@dataclass(frozen=True)
class Pile:
    """A scene of 10,000 balls, whose param `across` is the number along a wall."""

    scene: str
    across: int
    frames: int
    most_overlap: float

    @cached_property
    def world(self) -> World:
        return bodies.read(bodies.with_helpers(Variant.of(self.scene)), self.frames)

    def worst_overlap(self, centres: Array) -> float:
        turns = np.array([body.turn for body in self.world.bodies.values()])
        return float(overlaps(self.world, np.hstack([centres, turns])).max())

    def in_rapier(self) -> Played:
        dimensions = self.world.dimensions
        starts = [body.position + (body.spin if dimensions == 3 else []) for body in self.world.bodies.values()]
        return with_rapier(
            {"dimensions": dimensions, "bodies": starts, "wall": 0.6 * self.across, "friction": 0.3}, self.frames
        )

    def in_box2d(self) -> Played:
        """With the stiffest contacts that 8 substeps allow. At the default 30 Hz the pile sinks four times as far."""
        seconds, (poses,) = rigid.play_in_peer(self.world, [self.frames], substeps=8, hertz=60)
        return seconds, poses[:, :2]

    def measure(self, rivals: list[tuple[str, Callable[[], Played], float]], tenfold_across: int) -> Iterator[Line]:
        """`rivals` are each a label, a peer and the ratio to reach."""
        work, end = self.scene.replace("-", " "), self.frames * FRAME
        ours = impel.stretch(self.scene, start=FRAME, end=end).cpu / (self.frames - 1)
        overlap = self.worst_overlap(impel.sample(self.scene, end, ",".join("xyz"[: self.world.dimensions])))
        for label, peer, target in rivals:
            theirs, centres = peer()
            quality = f"worst overlap {1e3 * overlap:.0f} mm, against {1e3 * self.worst_overlap(centres):.0f} mm"
            right = overlap <= self.most_overlap
            yield versus(f"{work}, a frame", ours, label, theirs, at_least=target, quality=quality, right=right)
        yield impel.two_threads(work, self.scene, start=FRAME, end=end)
        few, many = (
            impel.stretch(self.scene, "--set", f"across={across}", start=FRAME, end=end / 2)
            for across in (self.across, tenfold_across)
        )
        yield from impel.tenfold(f"{work}, ten times as many", few, many)
