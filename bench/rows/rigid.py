"""Twelve scenes of balls and boxes, against Box2D and Box3D."""

from collections.abc import Iterator

from harness import rigid
from harness.report import Line
from harness.rigid import Case

PACKAGES: list[str] = []

TOP = "box[0]"
CASES = [
    Case("dominoes"),
    Case("bin", {"number": 100}),
    Case("crates-3d", {"number": 100}),
    Case("pyramid", top=TOP),
    Case("pyramid", {"rows": 100}, top=TOP),
    Case("pyramid", {"rows": 10, "pyramids": 40}, top=TOP),
    Case("bin"),
    Case("bin", {"number": 5000}),
    Case("bin", {"boxes": 1}),
    Case("smash"),
    Case("pyramid-3d", top=TOP),
    Case("crates-3d", {"number": 2000}),
]


def measure() -> Iterator[Line]:
    return rigid.measure(CASES, "the twelve rigid scenes")
