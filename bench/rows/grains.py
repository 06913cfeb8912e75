"""A bouncy heap of millimetre grains, against the same heap a thousand times as large."""

from collections.abc import Iterator

from harness.report import Line, at_most, duration
from harness.rigid import Case

PACKAGES: list[str] = []

GRAIN = 1e-3
MOST_COST = 2
MOST_OVERLAP = 0.1


def measure() -> Iterator[Line]:
    cases = [Case("heap", {"e": 0.5, "width": width}) for width in (GRAIN, 1)]
    results = [case.in_impel() for case in cases]
    small, large = (result.seconds * case.frames for case, result in zip(cases, results, strict=True))
    work, against = "bouncy millimetre grains settle", f"grains of a metre: {duration(large)}"
    yield at_most(f"{work}, time", small / large, MOST_COST, "×", impel=duration(small), against=against)
    yield at_most(f"{work}, worst overlap", results[0].errors.worst_at_end / (GRAIN / 2), MOST_OVERLAP, " radii")
