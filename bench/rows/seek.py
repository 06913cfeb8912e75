"""Seeking back within a minute of `chain` that has been played once."""

from collections.abc import Iterator

from harness import examples, process
from harness.report import Line, at_most


def measure() -> Iterator[Line]:
    longest = float(process.run(examples.program("seek_time")).output)
    yield at_most("the longest of 200 seeks back in `chain`", longest * 1e3, 50, " ms")
