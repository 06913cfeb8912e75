"""Other shapes, sizes and materials against Box2D and Box3D, to find where the speed falls off."""

from collections.abc import Iterator

from harness import rigid
from harness.report import Line
from harness.rigid import Case

PACKAGES: list[str] = []

CASES = [
    Case("galton"),
    Case("rain"),
    *(Case("heap", {"e": e}) for e in (0, 0.01, 0.5, 0.9)),
    Case("heap", {"mu": 0}),
    Case("heap", {"boxes": 0.5, "ratio": 3}),
    Case("heap", {"boxes": 0.5, "ratio": 3, "number": 250, "e": 0.5, "mu": 0}),
    Case("heap", {"boxes": 0.25, "ratio": 10, "number": 3000}),
    Case("heap-3d"),
    Case("heap-3d", {"boxes": 0.5, "ratio": 2}),
]


def measure() -> Iterator[Line]:
    return rigid.measure(CASES, "the rigid variants")
