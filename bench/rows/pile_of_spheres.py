"""10,000 spheres settle into a pile, against Rapier."""

from collections.abc import Iterator

from harness.piles import Pile
from harness.report import Line

PACKAGES: list[str] = []


def measure() -> Iterator[Line]:
    pile = Pile("pile-of-spheres", across=20, frames=400, most_overlap=0.045)
    return pile.measure([("Rapier 0.36", pile.in_rapier, 2.5)], tenfold_across=63)
