"""Seeking back within a minute of `chain` that has been played once."""

from collections.abc import Iterator

from harness import process
from harness.places import ROOT
from harness.report import Line, at_most

TIMER = ["cargo", "run", "--quiet", "--release", "--example", "seek_time"]


def measure() -> Iterator[Line]:
    longest = float(process.run(*TIMER, "--manifest-path", ROOT / "Cargo.toml").output)
    yield at_most("the longest of 200 seeks back in `chain`", longest * 1e3, 50, " ms")
