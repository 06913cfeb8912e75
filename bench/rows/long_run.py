"""Memory does not grow with the length of a run whose rows are written to a file."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import impel
from harness.report import Line, at_most

SHORT, LONG = 2_000, 40_000
# Peak memory moves by a few pages from run to run.
NO_GROWTH = 1.1


def measure() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "rows.csv")
        short, long = (impel.run("orbit", "--for", end, "--every", 0.125, "-o", output).peak for end in (SHORT, LONG))
        with output.open(encoding="utf-8") as file:
            rows = sum(1 for _ in file) - 1
    ours, against = impel.megabytes(long), f"a twentieth of the run: {impel.megabytes(short)}"
    line = at_most("memory of a long run", long / short, NO_GROWTH, "×", impel=ours, against=against)
    yield replace(line, quality=f"{rows:,} rows written", right=rows == 2 * (8 * LONG + 1))
