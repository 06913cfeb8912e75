"""Measuring other programs."""

import os
import subprocess
import sys
from dataclasses import dataclass

from .places import BENCH

REPEATS = int(os.environ.get("IMPEL_BENCH_REPEATS", "3"))


@dataclass(frozen=True)
class Run:
    """Times are seconds, and `peak` is bytes of resident memory."""

    cpu: float
    wall: float
    peak: int
    output: str


def run(*command: object, stdin: str = "") -> Run:
    """Runs a command once. It must succeed."""
    words = [str(word) for word in command]
    launcher = [sys.executable, "-I", "-S", str(BENCH / "harness/launch.py")]
    done = subprocess.run(launcher + words, input=stdin, capture_output=True, encoding="utf-8")
    said, _, usage = done.stderr.rstrip().rpartition("\n")
    if done.returncode != 0:
        raise RuntimeError(f"`{' '.join(words)}` failed:\n{said}")
    cpu, wall, peak = usage.split()
    return Run(float(cpu), float(wall), int(peak), done.stdout)


def best(*command: object) -> Run:
    """The least of each figure over several runs: other work on the machine only ever adds to them."""
    runs = [run(*command) for _ in range(REPEATS)]
    return Run(min(r.cpu for r in runs), min(r.wall for r in runs), min(r.peak for r in runs), runs[0].output)
