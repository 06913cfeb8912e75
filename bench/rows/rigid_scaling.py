"""Boxes and mixed heaps with ten times the bodies, and on two threads."""

from collections.abc import Iterator

from harness import impel
from harness.bodies import FRAME
from harness.report import Line
from harness.rigid import Case

PACKAGES: list[str] = []

MIXED = {"boxes": 0.5, "ratio": 2}
# The second of each is wider, and as deep.
PAIRS = [
    (Case("pyramid", {"rows": 10, "pyramids": 40}), {"pyramids": 400}),
    (Case("heap", MIXED | {"number": 2000, "across": 80}), {"number": 20_000, "across": 800}),
    (Case("heap-3d", MIXED | {"across": 12}), {"across": 38}),
]
END = 4


def measure() -> Iterator[Line]:
    for case, more in PAIRS:
        larger = Case(case.scene, {**case.params, **more})
        few, many = (each.variant.with_world(sleep=False).file() for each in (case, larger))
        runs = [impel.stretch(file, start=FRAME, end=END) for file in (few, many)]
        yield from impel.tenfold(f"{case.label}, ten times as many", *runs)
        yield impel.two_threads(larger.label, many, start=FRAME, end=END)
