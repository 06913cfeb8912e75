"""10,000 discs settle into a pile, against Box2D and Rapier."""

from collections.abc import Iterator

from harness.piles import Pile
from harness.report import Line

PACKAGES: list[str] = []


def measure() -> Iterator[Line]:
    pile = Pile("pile-of-discs", across=100, frames=600, most_overlap=0.025)
    return pile.measure(
        [("Box2D 3, 8 substeps", pile.in_box2d, 1.5), ("Rapier 0.36", pile.in_rapier, 2.0)], tenfold_across=1000
    )
